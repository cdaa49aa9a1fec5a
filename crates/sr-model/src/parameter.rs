//! The arguments of an endpoint.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Blocker, Schema};

/// One argument that a caller can give, and where it goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParameterSpec {
    /// The name that callers use, unique in the endpoint.
    pub name: String,
    /// The name that is sent.
    pub wire_name: String,
    /// Where it is sent.
    pub location: Location,
    /// Whether every call must give it.
    pub required: bool,
    /// What it is for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The values that it accepts.
    pub schema: Schema,
    /// How it is serialised outside JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub style: Option<Style>,
    /// Whether each item or member is sent by itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub explode: bool,
    /// Its place, where the protocol sends arguments by position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
    /// Further serialisation settings, which only the adapter reads.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub wire: Map<String, Value>,
    /// Why a call that gives this argument is refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked: Option<Blocker>,
}

impl ParameterSpec {
    /// An optional parameter that is sent under its own name.
    pub fn new(name: impl Into<String>, location: Location, schema: impl Into<Schema>) -> Self {
        let name = name.into();
        Self {
            wire_name: name.clone(),
            name,
            location,
            required: false,
            description: String::new(),
            schema: schema.into(),
            style: None,
            explode: false,
            position: None,
            wire: Map::new(),
            blocked: None,
        }
    }

    /// Makes every call give it.
    #[must_use]
    pub fn required(mut self) -> Self {
        self.required = true;
        self
    }

    /// Whether a server may read the members of its value as names of their own.
    pub fn holds_names(&self) -> bool {
        match self.location {
            Location::Body | Location::Query | Location::QueryString | Location::Variable => true,
            Location::BodyField => self.explode && self.style == Some(Style::Form),
            Location::Path | Location::Header | Location::Argument | Location::FieldArguments => {
                false
            }
        }
    }
}

/// Where an argument is sent. Cookies are credentials, so they are no location.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Location {
    /// A variable of the path.
    Path,
    /// A member of the query.
    Query,
    /// The whole query.
    QueryString,
    /// A request header.
    Header,
    /// The whole body.
    Body,
    /// A member of a flattened object body.
    BodyField,
    /// A parameter of a remote procedure or a local function.
    Argument,
    /// A variable of a query language. As in a body, the members of its value are names too.
    Variable,
    /// The [arguments of output fields](Schema::arguments), by field id.
    FieldArguments,
}

impl Location {
    /// Whether it is the body or a member of it.
    pub fn is_body(self) -> bool {
        matches!(self, Self::Body | Self::BodyField)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How a value becomes text, as OpenAPI names it.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Style {
    /// `a,b`
    Simple,
    /// `.a.b`
    Label,
    /// `;name=a,b`
    Matrix,
    /// `name=a,b`
    Form,
    /// `name=a%20b`
    SpaceDelimited,
    /// `name=a|b`
    PipeDelimited,
    /// `name=a%09b`, Swagger's `tsv`.
    TabDelimited,
    /// `name[key]=a`
    DeepObject,
}
