//! The sealed contract of one service.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::json;

use crate::{
    Definitions, EndpointSpec, Error, ErrorCode, Fingerprint, ParameterSpec, Result, merkle::Merkle,
};

mod endpoint;

pub use endpoint::Endpoint;
use endpoint::Slot;

/// An immutable contract that is cheap to clone. Fingerprints are computed on first use.
#[derive(Clone)]
pub struct ToolSpec(Arc<Sealed>);

struct Sealed {
    name: String,
    kind: String,
    title: String,
    description: String,
    definitions: Definitions,
    predates_full_fingerprint: bool,
    endpoints: Vec<Arc<Slot>>,
    by_name: HashMap<String, usize>,
    merkle: OnceLock<Merkle>,
    fingerprint: OnceLock<Fingerprint>,
    full_fingerprint: OnceLock<Fingerprint>,
}

/// A contract that is still being written. [`ToolSpec::new`] seals it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolDraft {
    /// The local name that starts each route: letters, digits, `_` and `-`.
    pub name: String,
    /// The kind of source, such as `openapi`.
    pub kind: String,
    /// What the source calls itself.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// What the source says about itself.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Its endpoints.
    pub endpoints: Vec<EndpointSpec>,
    /// The schemas that its endpoints refer to.
    #[serde(skip_serializing_if = "Definitions::is_empty")]
    pub definitions: Definitions,
    /// Whether it was stored before there were full fingerprints. It then lacks what only they
    /// cover, and comparisons with it leave that out.
    #[serde(skip)]
    pub predates_full_fingerprint: bool,
}

impl ToolDraft {
    /// A contract with no endpoints.
    pub fn new(name: impl Into<String>, kind: impl Into<String>) -> Self {
        Self { name: name.into(), kind: kind.into(), ..Self::default() }
    }
}

impl ToolSpec {
    /// Seals a draft whose tool, endpoint and parameter names are unambiguous.
    pub fn new(draft: ToolDraft) -> Result<Self> {
        let ToolDraft {
            name,
            kind,
            title,
            description,
            endpoints,
            definitions,
            predates_full_fingerprint,
        } = draft;
        Self::check_name(&name)?;
        let mut by_name = HashMap::with_capacity(endpoints.len());
        let mut slots = Vec::with_capacity(endpoints.len());
        for (index, spec) in endpoints.into_iter().enumerate() {
            let route = format!("{name}.{}", spec.name);
            if spec.name.is_empty() || by_name.insert(spec.name.clone(), index).is_some() {
                return Err(ambiguous(format!("the route `{route}` does not name one endpoint")));
            }
            if let Some(twice) = repeated_parameter(&spec) {
                return Err(ambiguous(format!("`{route}` has two parameters `{twice}`")));
            }
            slots.push(Slot::new(index, 0, route, spec));
        }
        Ok(Self(Arc::new(Sealed {
            name,
            kind,
            title,
            description,
            definitions,
            predates_full_fingerprint,
            endpoints: slots,
            by_name,
            merkle: OnceLock::new(),
            fingerprint: OnceLock::new(),
            full_fingerprint: OnceLock::new(),
        })))
    }

    /// Refuses a name that could not start a route.
    pub fn check_name(name: &str) -> Result<()> {
        if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::InvalidConfig, format!("{name:?} cannot name a source"))
            .with_help("use letters, digits, `_` and `-`"))
    }

    /// The local name that starts each route.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The kind of source, such as `openapi`.
    pub fn kind(&self) -> &str {
        &self.0.kind
    }

    /// What the source calls itself.
    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// What the source says about itself.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// The schemas that its endpoints refer to.
    pub fn definitions(&self) -> &Definitions {
        &self.0.definitions
    }

    /// Its endpoints, in the source's order.
    pub fn endpoints(&self) -> impl ExactSizeIterator<Item = Endpoint> {
        self.0.endpoints.iter().map(|slot| self.handle(slot))
    }

    /// The endpoint called `name`.
    pub fn endpoint(&self, name: &str) -> Option<Endpoint> {
        self.0.endpoints.get(*self.0.by_name.get(name)?).map(|slot| self.handle(slot))
    }

    fn handle(&self, slot: &Arc<Slot>) -> Endpoint {
        Endpoint::new(self, slot)
    }

    /// Covers its kind, its text and all its endpoints, but not their order or its local name.
    pub fn fingerprint(&self) -> Fingerprint {
        *self.0.fingerprint.get_or_init(|| self.combine(Endpoint::fingerprint))
    }

    /// As [`ToolSpec::fingerprint`], from each endpoint's [full one](Endpoint::full_fingerprint).
    pub fn full_fingerprint(&self) -> Fingerprint {
        *self.0.full_fingerprint.get_or_init(|| self.combine(Endpoint::full_fingerprint))
    }

    /// See [`ToolDraft::predates_full_fingerprint`].
    pub fn predates_full_fingerprint(&self) -> bool {
        self.0.predates_full_fingerprint
    }

    fn combine(&self, fingerprint: fn(&Endpoint) -> Fingerprint) -> Fingerprint {
        let mut endpoints: Vec<_> = self.endpoints().map(|e| fingerprint(&e)).collect();
        endpoints.sort_unstable();
        let about = json!([self.kind(), self.title(), self.description()]);
        Fingerprint::of_parts("tool", &about, &endpoints)
    }

    /// Whether both are the same contract under the same name. Clones are told without hashing.
    pub fn same_contract(&self, other: &Self) -> bool {
        let is_partial = self.predates_full_fingerprint() || other.predates_full_fingerprint();
        let identity = if is_partial { Self::fingerprint } else { Self::full_fingerprint };
        Arc::ptr_eq(&self.0, &other.0)
            || (self.name() == other.name() && identity(self) == identity(other))
    }

    /// An editable copy, which shares the schemas.
    pub fn to_draft(&self) -> ToolDraft {
        ToolDraft {
            name: self.name().to_owned(),
            kind: self.kind().to_owned(),
            title: self.title().to_owned(),
            description: self.description().to_owned(),
            endpoints: self.0.endpoints.iter().map(|slot| slot.spec.clone()).collect(),
            definitions: self.definitions().clone(),
            predates_full_fingerprint: self.predates_full_fingerprint(),
        }
    }
}

/// A name that two arguments of one call would share, whichever body is chosen.
fn repeated_parameter(spec: &EndpointSpec) -> Option<&str> {
    fn repeated<'a>(mut all: impl Iterator<Item = &'a ParameterSpec>) -> Option<&'a str> {
        let mut seen = HashSet::new();
        all.find(|parameter| !seen.insert(&parameter.name)).map(|twice| twice.name.as_str())
    }
    let outside_body = spec.parameters.iter().filter(|parameter| !parameter.location.is_body());
    let mut others = spec.other_bodies.iter();
    repeated(spec.parameters.iter())
        .or_else(|| others.find_map(|o| repeated(outside_body.clone().chain(&o.parameters))))
}

fn ambiguous(message: String) -> Error {
    Error::new(ErrorCode::InvalidDocument, message)
}

impl fmt::Debug for ToolSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ToolSpec({}, {} endpoints)", self.name(), self.0.endpoints.len())
    }
}

impl Serialize for ToolSpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_draft().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ToolSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(ToolDraft::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
