//! What compiling leaves in a contract's `wire` settings for encoding to read.
//!
//! These forms are fingerprinted and locked, so a field at its default is left out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use sr_model::{Error, ErrorCode, ParameterSpec, Result, Style};

/// How one value is written: by a style, in a format, or with neither as a form writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Layout {
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) style: Option<Style>,
    /// Whether each item, and under a style each member, is written by itself.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) explode: bool,
    /// Swagger's `collectionFormat`s for arrays inside an array, from the outside in.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) inner: Vec<Style>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) allow_reserved: bool,
    /// Whether a list in an exploded object repeats its member's name for each item.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) repeats_lists: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) format: Option<Format>,
    /// The declared type of a multipart part.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) media_type: Option<String>,
    /// The declared members of a form that is given as one argument.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) fields: BTreeMap<String, Layout>,
}

impl Layout {
    pub(crate) fn styled(style: Style, explode: bool) -> Self {
        Self { style: Some(style), explode, ..Self::default() }
    }

    pub(crate) fn formatted(format: Format) -> Self {
        Self { format: Some(format), ..Self::default() }
    }

    pub(crate) fn of(parameter: &ParameterSpec) -> Result<Self> {
        Ok(Self { style: parameter.style, explode: parameter.explode, ..load(&parameter.wire)? })
    }

    pub(crate) fn store_in(self, parameter: &mut ParameterSpec) {
        (parameter.style, parameter.explode) = (self.style, self.explode);
        parameter.wire = store(&Self { style: None, explode: false, ..self });
    }
}

/// The syntax in which a whole value is written.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Json,
    /// One JSON text a line.
    JsonLines,
    Form,
    Multipart,
    Text,
    /// Bytes, which the caller gives as base64.
    Binary,
}

/// What a request needs beyond its arguments.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RequestLayout {
    /// The path and query template, where it differs from the path as written.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) target: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) accept: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) nested_brackets: bool,
    /// Query and form names that no object's member may take: API keys and the path's own query.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) reserved: Vec<String>,
}

pub(crate) fn store(layout: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(layout) {
        Ok(Value::Object(settings)) => settings,
        _ => Map::new(),
    }
}

/// Fails for a contract that was written by hand, or locked by a later version.
pub(crate) fn load<T: DeserializeOwned>(settings: &Map<String, Value>) -> Result<T> {
    T::deserialize(settings).map_err(|why| {
        let message = format!("the contract has wire settings that are not understood: {why}");
        Error::new(ErrorCode::Unsupported, message)
    })
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
