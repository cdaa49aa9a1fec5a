//! The BERT encoder (Devlin et al., 2018), for inference on unpadded batches.

use std::num::NonZeroUsize;

use candle_core::{Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, ops::softmax_last_dim};
use serde::Deserialize;

pub(crate) struct Bert {
    words: Embedding,
    /// Each position's embedding, with that of the first segment already added.
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

/// The part of `config.json` that shapes the encoder.
#[derive(Deserialize)]
pub(crate) struct Architecture {
    pub(crate) hidden_size: usize,
    #[serde(rename = "max_position_embeddings")]
    pub(crate) positions: usize,
    vocab_size: usize,
    type_vocab_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: NonZeroUsize,
    layer_norm_eps: f64,
    hidden_act: candle_nn::Activation,
}

impl Bert {
    pub(crate) fn new(shape: &Architecture, weights: &VarBuilder<'_>) -> Result<Self> {
        // A checkpoint that was saved with a task's head has the encoder under `bert.`.
        let nested = weights.contains_tensor("bert.embeddings.word_embeddings.weight");
        let weights = if nested { weights.pp("bert") } else { weights.clone() };
        let table = |name, rows| {
            weights.get((rows, shape.hidden_size), &format!("embeddings.{name}_embeddings.weight"))
        };
        let segment = table("token_type", shape.type_vocab_size)?.get(0)?;
        let layer = |number| Layer::new(shape, &weights.pp("encoder.layer").pp(number));
        Ok(Self {
            words: Embedding::new(table("word", shape.vocab_size)?, shape.hidden_size),
            positions: table("position", shape.positions)?.broadcast_add(&segment)?,
            norm: shape.norm(weights.pp("embeddings.LayerNorm"))?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// Takes token ids `[text, token]` to hidden states `[text, token, dimension]`.
    pub(crate) fn forward(&self, ids: &Tensor) -> Result<Tensor> {
        let positions = self.positions.narrow(0, 0, ids.dim(1)?)?;
        let states = self.words.forward(ids)?.broadcast_add(&positions)?.apply(&self.norm)?;
        self.layers.iter().try_fold(states, |states, layer| layer.forward(&states))
    }
}

impl Architecture {
    fn norm(&self, weights: VarBuilder<'_>) -> Result<LayerNorm> {
        candle_nn::layer_norm(self.hidden_size, self.layer_norm_eps, weights)
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    heads: NonZeroUsize,
    attended: Linear,
    attended_norm: LayerNorm,
    widen: Linear,
    activation: candle_nn::Activation,
    narrow: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn new(shape: &Architecture, weights: &VarBuilder<'_>) -> Result<Self> {
        let (hidden, wide) = (shape.hidden_size, shape.intermediate_size);
        let linear = |from, to, name| candle_nn::linear(from, to, weights.pp(name));
        Ok(Self {
            query: linear(hidden, hidden, "attention.self.query")?,
            key: linear(hidden, hidden, "attention.self.key")?,
            value: linear(hidden, hidden, "attention.self.value")?,
            heads: shape.num_attention_heads,
            attended: linear(hidden, hidden, "attention.output.dense")?,
            attended_norm: shape.norm(weights.pp("attention.output.LayerNorm"))?,
            widen: linear(hidden, wide, "intermediate.dense")?,
            activation: shape.hidden_act,
            narrow: linear(wide, hidden, "output.dense")?,
            output_norm: shape.norm(weights.pp("output.LayerNorm"))?,
        })
    }

    fn forward(&self, states: &Tensor) -> Result<Tensor> {
        let attended = self.attend(states)?.apply(&self.attended)?;
        let states = (attended + states)?.apply(&self.attended_norm)?;
        let fed = states.apply(&self.widen)?.apply(&self.activation)?.apply(&self.narrow)?;
        (fed + states)?.apply(&self.output_norm)
    }

    fn attend(&self, states: &Tensor) -> Result<Tensor> {
        let (texts, tokens, hidden) = states.dims3()?;
        let head_size = hidden / self.heads;
        let by_head = |linear: &Linear| {
            let shape = (texts, tokens, self.heads.get(), head_size);
            states.apply(linear)?.reshape(shape)?.transpose(1, 2)?.contiguous()
        };
        let scores = by_head(&self.query)?.matmul(&by_head(&self.key)?.t()?)?;
        let attention = softmax_last_dim(&(scores / (head_size as f64).sqrt())?)?;
        attention.matmul(&by_head(&self.value)?)?.transpose(1, 2)?.reshape((texts, tokens, hidden))
    }
}
