//! The items of a draft, and why one is not kept.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An endpoint that the page bears out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DraftEndpoint {
    /// The HTTP method, in upper case.
    pub method: String,
    /// The path below the base URL, with `{variables}`.
    pub path: String,
    /// What the page says that it does; empty if the model's words were not the page's.
    pub summary: String,
    /// The passage that has its method and path.
    pub quote: String,
    /// Its parameters.
    pub parameters: Vec<DraftParameter>,
    /// Whether the response is an array, whose items have the fields.
    pub returns_array: bool,
    /// The fields of its response.
    pub fields: Vec<DraftField>,
}

impl DraftEndpoint {
    /// Whether its method is one that changes something.
    pub fn writes(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD")
    }
}

impl fmt::Display for DraftEndpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

/// A parameter that the page mentions. Its place, type and need are the model's reading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DraftParameter {
    /// The name that is sent.
    pub name: String,
    /// Where it is sent.
    #[serde(rename = "in")]
    pub place: Place,
    /// Its JSON Schema type, if the model gave one.
    #[serde(rename = "type")]
    pub json_type: Option<String>,
    /// Whether every call must give it.
    #[serde(default)]
    pub required: bool,
    /// The passage that mentions it.
    #[serde(default)]
    pub quote: String,
}

/// Where a parameter is sent.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    /// A variable of the path.
    Path,
    /// A member of the query.
    Query,
    /// A request header.
    Header,
    /// A member of a JSON body.
    Body,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A field of a response that the page mentions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DraftField {
    /// Its id, such as `status`, `customer.name` or `lines[].sku`.
    pub name: String,
    /// Its JSON Schema type, if the model gave one.
    #[serde(rename = "type")]
    pub json_type: Option<String>,
    /// The passage that mentions it.
    #[serde(default)]
    pub quote: String,
}

/// An item of the draft that was not kept.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rejection {
    /// The item as the model named it, shortened. It is untrusted text.
    pub item: String,
    /// Why.
    pub reason: Reason,
}

/// Why an item was not kept.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// It lacks a part, or has a name, method, path or place that cannot be used.
    Malformed,
    /// Its quotation is not in the page.
    NotQuoted,
    /// Its quotation is too long to show anything.
    LongQuote,
    /// Its quotation does not mention it.
    NotMentioned,
    /// It is a credential, or steers the request. Only configuration sets those.
    Credential,
    /// An earlier item is the same.
    Duplicate,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "it is malformed",
            Self::NotQuoted => "its quotation is not in the page",
            Self::LongQuote => "its quotation is too long",
            Self::NotMentioned => "its quotation does not mention it",
            Self::Credential => "only configuration may set it",
            Self::Duplicate => "it is there twice",
        })
    }
}
