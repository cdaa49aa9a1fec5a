//! The parts of a result that a caller can select.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Schema;

/// One selectable field. Fields are a view over the output schema, made on demand.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FieldSpec {
    /// What callers select, such as `data[].band_gap`.
    pub id: String,
    /// The way to it in a result, where `*` stands for each item of an array.
    #[serde(skip)]
    pub path: Vec<String>,
    /// Its JSON type, or several joined by `|`.
    #[serde(rename = "type")]
    pub json_type: Option<String>,
    /// The values that it can have.
    #[serde(skip)]
    pub schema: Schema,
    /// What it means.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The names of the arguments that it takes. A required one ends in `!`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
    /// The unit of the returned value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// Whether its name marks it as identifying a record.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub identifier: bool,
    /// A name for its meaning that is the same across tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic_id: Option<String>,
    /// Other words for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The conditions under which the value holds.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub qualifiers: BTreeMap<String, String>,
    /// Where the value comes from, such as `measured` or `calculated`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_type: Option<String>,
    /// The licence of the value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
}

/// What trusted code says about a field, over what its source declares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FieldAmendment {
    /// Declares a field that the source left out. It takes no part in validation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Schema>,
    /// What it means.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The unit of the returned value, after any normalisation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// A name for its meaning that is the same across tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic_id: Option<String>,
    /// Other words for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The conditions under which the value holds.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub qualifiers: BTreeMap<String, String>,
    /// Where the value comes from, such as `measured` or `calculated`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_type: Option<String>,
    /// The licence of the value.
    #[serde(alias = "licence", skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    /// A conversion that is applied after projection.
    #[serde(alias = "normalise", skip_serializing_if = "Option::is_none")]
    pub normalize: Option<Normalization>,
}

/// The conversion `value × scale + offset`. Factors are never inferred from a unit's name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Normalization {
    /// The factor.
    pub scale: f64,
    /// What is added afterwards.
    pub offset: f64,
}

impl Normalization {
    /// The conversion `value × scale + offset`.
    pub fn new(scale: f64, offset: f64) -> Self {
        Self { scale, offset }
    }
}

impl Default for Normalization {
    fn default() -> Self {
        Self::new(1.0, 0.0)
    }
}
