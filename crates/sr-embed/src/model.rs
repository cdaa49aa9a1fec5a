//! A sentence model in the layout of sentence-transformers: tokenizer, encoder and pooling.

use std::{collections::HashMap, fs, path::Path};

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use serde::{Deserialize, de::DeserializeOwned};
use sr_model::Result;
use sr_ports::models::Prefixes;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{
    bert::{Architecture, Bert},
    pooling::Pooling,
    unusable,
};

pub(crate) const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const POOLING: &str = "1_Pooling/config.json";
const SENTENCE: &str = "sentence_bert_config.json";
const PROMPTS: &str = "config_sentence_transformers.json";
pub(crate) const REQUIRED_FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
pub(crate) const OPTIONAL_FILES: [&str; 3] = [POOLING, SENTENCE, PROMPTS];

/// Enough to keep matrix products efficient, and few enough to stay in the processor's cache.
const BATCH_TOKENS: usize = 512;

pub(crate) struct Model {
    tokenizer: Tokenizer,
    bert: Bert,
    pooling: Pooling,
    /// Those that its files declare, if they declare any.
    pub(crate) prefixes: Option<Prefixes>,
    /// A digest of its files: equal digests give equal vectors.
    pub(crate) identity: blake3::Hash,
    pub(crate) dimensions: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompts {
    prompts: HashMap<String, String>,
    default_prompt_name: Option<String>,
}

impl Prompts {
    fn prefixes(&self) -> Option<Prefixes> {
        let first_of = |names: &[&str]| {
            let names = names.iter().copied().chain(self.default_prompt_name.as_deref());
            let mut prompts = names.filter_map(|name| self.prompts.get(name));
            prompts.find(|prompt| !prompt.is_empty()).cloned().unwrap_or_default()
        };
        let prefixes =
            Prefixes::new(first_of(&["query"]), first_of(&["document", "passage", "corpus"]));
        (prefixes != Prefixes::default()).then_some(prefixes)
    }
}

#[derive(Default, Deserialize)]
struct Sentence {
    max_seq_length: Option<usize>,
}

impl Model {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        let mut files = Files { folder, digest: blake3::Hasher::new() };
        let architecture = files.architecture()?;
        let pooling = Pooling::declared_in(&files.optional_json(POOLING)?)
            .map_err(|error| error.context(POOLING))?;
        if pooling != Pooling::Mean {
            // A cache may hold vectors that were made from the same files by the mean.
            files.digest.update(&[pooling as u8]);
        }
        let sentence: Sentence = files.optional_json(SENTENCE)?;
        let max_tokens = sentence.max_seq_length.unwrap_or(usize::MAX);
        let tokenizer = tokenizer(&files.read(TOKENIZER)?, max_tokens.min(architecture.positions))
            .map_err(|cause| unusable(cause).context(TOKENIZER))?;
        let bert =
            VarBuilder::from_buffered_safetensors(files.read(WEIGHTS)?, DType::F32, &Device::Cpu)
                .and_then(|weights| Bert::new(&architecture, &weights))
                .map_err(|cause| unusable(cause).context(WEIGHTS))?;
        Ok(Self {
            tokenizer,
            bert,
            pooling,
            // A prefix is part of the text that a vector is stored under, so it stays out of this.
            identity: files.digest.finalize(),
            prefixes: files.optional_json::<Prompts>(PROMPTS)?.prefixes(),
            dimensions: architecture.hidden_size,
        })
    }

    /// One vector for each text. `finished` hears of each, with its text's place, as it is ready.
    ///
    /// A batch holds texts of one length, so that nothing is padded and no mask is needed.
    pub(crate) fn embed(
        &self,
        texts: &[String],
        mut finished: impl FnMut(usize, &[f32]),
    ) -> Result<Vec<Vec<f32>>> {
        let tokenize = |text: &String| self.tokenizer.encode_fast(text.as_str(), true);
        let encodings: Vec<_> =
            texts.iter().map(tokenize).collect::<Result<_, _>>().map_err(unusable)?;
        let mut queue: Vec<_> =
            encodings.iter().map(|tokens| tokens.get_ids()).enumerate().collect();
        queue.sort_by_key(|(_, ids)| ids.len());

        let mut vectors = Vec::with_capacity(texts.len());
        for alike in queue.chunk_by(|a, b| a.1.len() == b.1.len()) {
            let length = alike.first().map_or(0, |(_, ids)| ids.len());
            for batch in alike.chunks(BATCH_TOKENS.div_ceil(length.max(1))) {
                let (places, ids): (Vec<usize>, Vec<&[u32]>) = batch.iter().copied().unzip();
                for (place, vector) in places.into_iter().zip(self.pooled(ids).map_err(unusable)?) {
                    finished(place, &vector);
                    vectors.push((place, vector));
                }
            }
        }
        vectors.sort_by_key(|(place, _)| *place);
        Ok(vectors.into_iter().map(|(_, vector)| vector).collect())
    }

    fn pooled(&self, ids: Vec<&[u32]>) -> candle_core::Result<Vec<Vec<f32>>> {
        let states = self.bert.forward(&Tensor::new(ids, &Device::Cpu)?)?;
        self.pooling.apply(&states)?.to_vec2()
    }
}

/// The architecture of the model in `folder`, if it is one that can be run.
pub(crate) fn architecture(folder: &Path) -> Result<Architecture> {
    Files { folder, digest: blake3::Hasher::new() }.architecture()
}

fn tokenizer(json: &[u8], max_length: usize) -> tokenizers::Result<Tokenizer> {
    let mut tokenizer = Tokenizer::from_bytes(json)?;
    let truncation = TruncationParams { max_length, ..TruncationParams::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation))?;
    Ok(tokenizer)
}

/// Reads a model's files, and digests what it has read.
struct Files<'a> {
    folder: &'a Path,
    digest: blake3::Hasher,
}

impl Files<'_> {
    fn read(&mut self, file: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(file);
        let bytes = fs::read(&path).map_err(|cause| unusable(cause).context(path.display()))?;
        self.digest.update(file.as_bytes()).update(&bytes);
        Ok(bytes)
    }

    fn json<T: DeserializeOwned>(&mut self, file: &str) -> Result<T> {
        serde_json::from_slice(&self.read(file)?).map_err(|cause| unusable(cause).context(file))
    }

    fn optional_json<T: DeserializeOwned + Default>(&mut self, file: &str) -> Result<T> {
        if self.folder.join(file).exists() { self.json(file) } else { Ok(T::default()) }
    }

    fn architecture(&mut self) -> Result<Architecture> {
        self.json(CONFIG).map(|Supported::Bert(architecture)| architecture)
    }
}

#[derive(Deserialize)]
#[serde(tag = "model_type", rename_all = "lowercase")]
enum Supported {
    Bert(Architecture),
}
