//! The contract of one endpoint.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    AuthRequirement, Blocker, FieldAmendment, Location, ParameterSpec, Schema, Slips, text,
};

/// Everything that affects a call to one endpoint, or that a model reads about it.
///
/// Its serialised form is what gets fingerprinted and locked. A field added later must be left
/// out of that form while it has its default, so that existing fingerprints stay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EndpointSpec {
    /// The part of the route after the tool's name, unique in the tool.
    pub name: String,
    /// The source's own name for it, which a remote procedure call sends.
    pub source_name: String,
    /// What a call does to the world.
    pub effect: Effect,
    /// One line about it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
    /// More about it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Other names for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The groups that the source puts it in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Whether the source discourages its use.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deprecated: bool,
    /// Its method and path, for an HTTP endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http: Option<HttpRoute>,
    /// The declared servers, with variables filled in and relative URLs left relative.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub servers: Vec<String>,
    /// Alternatives, each a set of credentials that are needed together.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub auth: Vec<Vec<AuthRequirement>>,
    /// Every argument, the members of a flattened body included.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<ParameterSpec>,
    /// The body that `Body` or `BodyField` parameters make up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<BodySpec>,
    /// The bodies that a caller can choose instead. Only the full fingerprint covers them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_bodies: Vec<OtherBody>,
    /// The headers that its successful replies declare, in lower case and sorted. Only the full
    /// fingerprint covers them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub response_headers: Vec<String>,
    /// The variables of its path whose values may hold slashes, by wire name and sorted. Only the
    /// full fingerprint covers them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spanning_variables: Vec<String>,
    /// The results that a successful call can have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<OutputSpec>,
    /// Whether its request names the fields that it wants, so that an approval must cover them.
    /// Its adapter asks for no hidden field, and drops one that comes unasked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sends_selection: bool,
    /// What trusted code says about output fields, by field id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, FieldAmendment>,
    /// What the source claims about it. Shown to readers; grants nothing.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub annotations: Map<String, Value>,
    /// Protocol settings, which only the adapter reads.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub wire: Map<String, Value>,
    /// Why it cannot be called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<Blocker>,
    /// What `lenient: true` would read differently. It only words refusals, and is never stored.
    #[serde(skip)]
    pub slips: Slips,
}

impl EndpointSpec {
    /// An endpoint with no arguments, named after its source's name for it.
    pub fn new(source_name: impl Into<String>, effect: Effect) -> Self {
        let source_name = source_name.into();
        Self { name: text::endpoint_name(&source_name), source_name, effect, ..Self::default() }
    }

    /// The parameter that callers know as `name`.
    pub fn parameter(&self, name: &str) -> Option<&ParameterSpec> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// The parameter that holds the arguments of its output fields, if any of them take some.
    pub fn field_arguments(&self) -> Option<&ParameterSpec> {
        let parameters = self.sends_selection.then_some(&self.parameters)?;
        parameters.iter().find(|parameter| parameter.location == Location::FieldArguments)
    }

    /// What stops every call: the endpoint's own blocker, or a required parameter's.
    pub fn blocker(&self) -> Option<&Blocker> {
        let required = self.parameters.iter().filter(|parameter| parameter.required);
        self.blocked.iter().chain(required.flat_map(|parameter| &parameter.blocked)).next()
    }

    /// The media types that its body can be sent in. A call that chooses none uses the first.
    pub fn content_types(&self) -> impl Iterator<Item = &str> {
        let bodies = self.body.iter().chain(self.other_bodies.iter().map(|other| &other.body));
        bodies.map(|body| body.media_type.as_str())
    }

    /// The schemas of its arguments and default body.
    pub fn input_schemas(&self) -> impl Iterator<Item = &Value> {
        let parameters = self.parameters.iter().map(|parameter| &*parameter.schema);
        parameters.chain(self.body.iter().map(|body| &*body.schema))
    }

    /// The schemas of its results.
    pub fn output_schemas(&self) -> impl Iterator<Item = &Value> {
        self.outputs.iter().filter_map(|output| output.schema.as_deref())
    }

    /// Every schema that it holds.
    pub fn schemas(&self) -> impl Iterator<Item = &Value> {
        let amended = self.fields.values().filter_map(|field| field.schema.as_deref());
        let others = self.other_bodies.iter().flat_map(|other| {
            other.parameters.iter().map(|parameter| &*parameter.schema).chain([&*other.body.schema])
        });
        self.input_schemas().chain(self.output_schemas()).chain(amended).chain(others)
    }

    /// The form that is fingerprinted: lists that come from a document's key order are sorted.
    #[must_use]
    pub fn canonical(&self) -> Self {
        let mut spec = self.clone();
        spec.parameters.sort_by(|a, b| a.name.cmp(&b.name));
        spec.outputs.sort_by(|a, b| (&a.status, &a.media_type).cmp(&(&b.status, &b.media_type)));
        spec.auth.iter_mut().for_each(|together| together.sort());
        spec.other_bodies.sort_by(|a, b| a.body.media_type.cmp(&b.body.media_type));
        for other in &mut spec.other_bodies {
            other.parameters.sort_by(|a, b| a.name.cmp(&b.name));
        }
        spec
    }

    /// The endpoint without what only the full fingerprint covers.
    #[must_use]
    pub fn without_extras(mut self) -> Self {
        self.other_bodies.clear();
        self.response_headers.clear();
        self.spanning_variables.clear();
        self
    }

    /// What to tell a caller who left the choice between several kinds of patch open.
    pub fn patch_warning(&self) -> Option<String> {
        let is_patch = self.http.as_ref().is_some_and(|route| route.method == "PATCH");
        if !is_patch || self.other_bodies.is_empty() {
            return None;
        }
        let types: Vec<_> = self.content_types().collect();
        let (used, others) = types.split_first()?;
        types.iter().any(|name| name.contains("patch")).then(|| {
            format!(
                "the patch was sent as {used}; `content_type` can also be {}",
                others.join(", ")
            )
        })
    }

    /// Whether it holds anything that only the full fingerprint covers.
    pub(crate) fn has_extras(&self) -> bool {
        !(self.other_bodies.is_empty()
            && self.response_headers.is_empty()
            && self.spanning_variables.is_empty())
    }

    /// The same endpoint with `other` as its only body.
    pub(crate) fn with_body(&self, other: &OtherBody) -> Self {
        let mut spec = Self { body: Some(other.body.clone()), ..self.clone() };
        spec.other_bodies.clear();
        spec.wire.clone_from(&other.wire);
        spec.parameters.retain(|p| !p.location.is_body());
        spec.parameters.extend_from_slice(&other.parameters);
        spec
    }
}

/// What a call does to the world. It stays exhaustive, so that a new effect forces a decision.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    ReadOnly,
    /// It creates or changes something.
    Mutating,
    /// It removes something.
    Destructive,
    /// Nothing trustworthy says what it does.
    #[default]
    Unclassified,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The method and path template of an HTTP endpoint.
#[derive(Clone, Debug, Eq, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HttpRoute {
    /// The method as it is sent.
    pub method: String,
    /// The path as the document writes it, with `{variables}`.
    pub path: String,
}

impl HttpRoute {
    /// A method and a path template.
    pub fn new(method: impl Into<String>, path: impl Into<String>) -> Self {
        Self { method: method.into(), path: path.into() }
    }
}

/// A request body: one `Body` argument, or an object of `BodyField` arguments by wire name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodySpec {
    /// The type that it is sent with.
    pub media_type: String,
    /// What the whole body must satisfy.
    pub schema: Schema,
    /// Whether it is sent even when the caller gives none of its members.
    pub required: bool,
    /// Whether its members are separate arguments.
    pub flattened: bool,
    /// Further serialisation settings, which only the adapter reads.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub wire: Map<String, Value>,
}

impl BodySpec {
    /// An optional body that is given as one argument.
    pub fn new(media_type: impl Into<String>, schema: impl Into<Schema>) -> Self {
        let (media_type, schema) = (media_type.into(), schema.into());
        Self { media_type, schema, required: false, flattened: false, wire: Map::new() }
    }
}

/// A request body in another media type than the endpoint's default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OtherBody {
    /// The body.
    pub body: BodySpec,
    /// The arguments that make it up. They replace those of the default body.
    pub parameters: Vec<ParameterSpec>,
    /// The protocol settings that replace the endpoint's own.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub wire: Map<String, Value>,
}

impl OtherBody {
    /// A body and its arguments.
    pub fn new(body: BodySpec, parameters: Vec<ParameterSpec>) -> Self {
        Self { body, parameters, wire: Map::new() }
    }
}

/// One result that a successful call can have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OutputSpec {
    /// `200`, `2XX` or `default`; absent where the protocol has no status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// A media type or range; absent for any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
    /// What the result must satisfy; absent where the source declares nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Schema>,
}

impl OutputSpec {
    /// The result of any status and media type.
    pub fn new(schema: impl Into<Schema>) -> Self {
        Self { schema: Some(schema.into()), ..Self::default() }
    }
}
