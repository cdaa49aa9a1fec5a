//! The models that search and planning can use. Their output is untrusted data.
//!
//! Requests and replies serialise, so that a model can live in another process. A reply with a
//! member that is not declared here does not deserialise.

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sr_model::{Effect, Result};

/// Turns texts into vectors that lie close together when the texts mean the same.
pub trait Embedder: Send + Sync {
    /// One vector for each text, in order and all of one length. They need not be normalised.
    ///
    /// `texts` may hold a whole catalogue; an implementation splits it into batches as it needs.
    fn embed<'a>(
        &'a self,
        texts: &'a [String],
        role: TextRole,
    ) -> BoxFuture<'a, Result<Vec<Vec<f32>>>>;
}

/// Which side of a search a text is on. Some models embed the two differently.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TextRole {
    /// What somebody asked for. It may be private, so it is not to be stored.
    Query,
    /// What a contract says about an endpoint. It recurs from run to run.
    Passage,
}

/// What an embedding model was trained to find before a text, such as `query: `.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Prefixes {
    /// Before a request.
    pub query: String,
    /// Before what a contract says.
    pub passage: String,
}

impl Prefixes {
    /// These two, each with its closing space.
    pub fn new(query: impl Into<String>, passage: impl Into<String>) -> Self {
        Self { query: query.into(), passage: passage.into() }
    }

    /// Those that the makers of the model's family ask for, going by its name. Most have none.
    pub fn for_model(name: &str) -> Self {
        const INSTRUCTION: &str = "Represent this sentence for searching relevant passages: ";
        let name = name.to_lowercase();
        let has = |part: &str| name.split(|c: char| !c.is_alphanumeric()).any(|own| own == part);
        let is_later_arctic = has("arctic") && (has("embed2") || has("v2"));
        if has("e5") && !has("instruct") {
            Self::new("query: ", "passage: ")
        } else if has("nomic") && has("text") {
            Self::new("search_query: ", "search_document: ")
        } else if is_later_arctic {
            Self::new("query: ", "")
        } else if (has("bge") && has("en")) || has("mxbai") || has("arctic") {
            Self::new(INSTRUCTION, "")
        } else {
            Self::default()
        }
    }

    /// Each of `texts` behind the prefix for `role`.
    pub fn apply(&self, texts: &[String], role: TextRole) -> Vec<String> {
        let prefix = match role {
            TextRole::Query => &self.query,
            TextRole::Passage => &self.passage,
        };
        texts.iter().map(|text| format!("{prefix}{text}")).collect()
    }
}

/// A language model that answers in JSON.
pub trait ChatModel: Send + Sync {
    /// The model's answer. It was asked to fit the request's schema, and may not.
    fn complete<'a>(&'a self, request: &'a ChatRequest) -> BoxFuture<'a, Result<Value>>;
}

/// One question to a [`ChatModel`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChatRequest {
    /// The task. Only local code writes it.
    pub instructions: String,
    /// The material to work on, which may come from anybody.
    pub input: String,
    /// The JSON Schema of the answer, with an object at its root.
    pub schema: Value,
}

impl ChatRequest {
    /// Asks for `instructions` to be carried out on `input`, with an answer that fits `schema`.
    pub fn new(instructions: impl Into<String>, input: impl Into<String>, schema: Value) -> Self {
        Self { instructions: instructions.into(), input: input.into(), schema }
    }
}

/// Reads a request in plain words and proposes calls. The planner checks every part of them.
pub trait Analyzer: Send + Sync {
    /// The calls that would serve the request.
    fn analyze<'a>(&'a self, request: &'a AnalysisRequest) -> BoxFuture<'a, Result<Analysis>>;
}

/// All that an [`Analyzer`] is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AnalysisRequest {
    /// The request in plain words.
    pub query: String,
    /// The only endpoints that may be proposed, the likeliest first.
    pub endpoints: Vec<EndpointOffer>,
    /// The most calls that may be proposed.
    pub max_calls: usize,
}

/// An endpoint as its caller may see it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EndpointOffer {
    /// `tool.endpoint`.
    pub route: String,
    /// What its source says about it.
    pub description: String,
    /// What a call does to the world.
    pub effect: Effect,
    /// The self-contained JSON Schema of its arguments. A large one is cut.
    pub input_schema: Value,
    /// The ids of some of its output fields.
    pub fields: Vec<String>,
}

/// What an [`Analyzer`] proposes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Analysis {
    /// In the order in which they should run. None means that nothing offered fits.
    pub calls: Vec<ProposedCall>,
}

impl Analysis {
    /// Proposes these calls.
    pub fn new(calls: impl IntoIterator<Item = ProposedCall>) -> Self {
        Self { calls: calls.into_iter().collect() }
    }
}

/// One call of an [`Analysis`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProposedCall {
    /// One of the offered routes.
    pub route: String,
    /// The arguments that the request gives.
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// The ids of the fields that answer the request; none leaves the choice to the planner.
    #[serde(default)]
    pub fields: Vec<String>,
}

impl ProposedCall {
    /// A call with no arguments and no choice of fields.
    pub fn new(route: impl Into<String>) -> Self {
        Self { route: route.into(), arguments: Map::new(), fields: Vec::new() }
    }
}

/// Picks among a finite set of candidates. It can name nothing else.
pub trait DecisionBackend: Send + Sync {
    /// The candidates that serve the request.
    fn decide<'a>(&'a self, request: &'a DecisionRequest) -> BoxFuture<'a, Result<Decision>>;
}

/// All that a [`DecisionBackend`] is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DecisionRequest {
    /// The request in plain words.
    pub query: String,
    /// What there is to choose from, the likeliest first.
    pub candidates: Vec<Candidate>,
    /// The most choices that may be returned.
    pub max_choices: usize,
}

impl DecisionRequest {
    /// Asks for at most `max_choices` of `candidates`.
    pub fn new(query: impl Into<String>, candidates: Vec<Candidate>, max_choices: usize) -> Self {
        Self { query: query.into(), candidates, max_choices }
    }
}

/// One thing that can be chosen.
#[derive(Clone, Debug, Eq, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// An opaque name that means something in this request only.
    pub id: String,
    /// What the candidate does, in plain words.
    pub description: String,
}

impl Candidate {
    /// A candidate called `id`.
    pub fn new(id: impl Into<String>, description: impl Into<String>) -> Self {
        Self { id: id.into(), description: description.into() }
    }
}

/// What a [`DecisionBackend`] picks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Decision {
    /// Each candidate at most once. None means that the backend abstains.
    pub choices: Vec<Choice>,
}

impl Decision {
    /// Picks these.
    pub fn new(choices: impl IntoIterator<Item = Choice>) -> Self {
        Self { choices: choices.into_iter().collect() }
    }
}

/// One picked candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Choice {
    /// The candidate's id.
    pub id: String,
    /// A finite number. A higher one is a better fit.
    pub score: f64,
}

impl Choice {
    /// Picks the candidate called `id`.
    pub fn new(id: impl Into<String>, score: f64) -> Self {
        Self { id: id.into(), score }
    }
}
