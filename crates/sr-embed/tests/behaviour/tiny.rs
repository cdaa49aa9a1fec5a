//! A two-layer model with seeded random weights, small enough to write for each test.

use std::{collections::HashMap, fs, path::Path};

use candle_core::{Device, Tensor};
use serde_json::{Map, Value, json};

pub(crate) const HIDDEN: usize = 8;
const WIDE: usize = 16;
const POSITIONS: usize = 12;
const WORDS: [&str; 8] = ["[UNK]", "[CLS]", "[SEP]", "list", "the", "orders", "cancel", "order"];

pub(crate) fn write(folder: &Path, seed: u64) {
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12,
        "hidden_size": HIDDEN, "intermediate_size": WIDE, "max_position_embeddings": POSITIONS,
        "vocab_size": WORDS.len(), "type_vocab_size": 2,
        "num_hidden_layers": 2, "num_attention_heads": 2,
    });
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    fs::write(folder.join("tokenizer.json"), tokenizer().to_string()).unwrap();
    candle_core::safetensors::save(&weights(seed), folder.join("model.safetensors")).unwrap();
}

fn tokenizer() -> Value {
    let vocabulary: Map<_, _> = (0..).zip(WORDS).map(|(id, w)| (w.to_owned(), json!(id))).collect();
    json!({
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    })
}

fn weights(seed: u64) -> HashMap<String, Tensor> {
    let mut shapes = Vec::new();
    for (table, rows) in [("word", WORDS.len()), ("position", POSITIONS), ("token_type", 2)] {
        shapes.push((format!("embeddings.{table}_embeddings.weight"), vec![rows, HIDDEN]));
    }
    let mut module = |name: String, shape: &[usize]| {
        shapes.push((format!("{name}.weight"), shape.to_vec()));
        shapes.push((format!("{name}.bias"), vec![shape[0]]));
    };
    module("embeddings.LayerNorm".to_owned(), &[HIDDEN]);
    for layer in 0..2 {
        let at = |name: &str| format!("encoder.layer.{layer}.{name}");
        for name in ["self.query", "self.key", "self.value", "output.dense"] {
            module(at(&format!("attention.{name}")), &[HIDDEN, HIDDEN]);
        }
        module(at("attention.output.LayerNorm"), &[HIDDEN]);
        module(at("intermediate.dense"), &[WIDE, HIDDEN]);
        module(at("output.dense"), &[HIDDEN, WIDE]);
        module(at("output.LayerNorm"), &[HIDDEN]);
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let mut tensor = |shape: Vec<usize>| {
        let values = (0..shape.iter().product()).map(|_: usize| 2.0 * random.f32() - 1.0).collect();
        Tensor::from_vec(values, shape, &Device::Cpu).unwrap()
    };
    shapes.into_iter().map(|(name, shape)| (name, tensor(shape))).collect()
}
