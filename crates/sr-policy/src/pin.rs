//! Arguments that local configuration fixes.

use std::fmt;

use serde::Deserialize;
use serde_json::{Map, Value};
use sr_model::{Error, ErrorCode, Result};
use sr_schema::ValidCall;

use crate::Principal;

/// The value of an argument that callers can neither see nor set.
///
/// In a configuration file a scalar or a list is a constant, `{principal: NAME}` is an attribute
/// (`subject` names the subject), and `{value: …}` is a constant of any shape. Any other mapping
/// is an error, so that a mistyped key cannot turn a tenant filter into a constant.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
#[non_exhaustive]
pub enum Pin {
    /// The same value in every call.
    Constant(Value),
    /// The principal's subject.
    Subject,
    /// The principal's attribute of this name.
    Attribute(String),
}

impl Pin {
    /// Pins an argument to `value`.
    pub fn constant(value: impl Into<Value>) -> Self {
        Self::Constant(value.into())
    }

    /// Pins an argument to the principal's attribute `name`.
    pub fn attribute(name: impl Into<String>) -> Self {
        Self::Attribute(name.into())
    }

    /// The value for one call.
    ///
    /// # Errors
    /// `policy_denied` when there is no principal, or it lacks the attribute. An empty value is
    /// lacking too: to most servers `?tenant=` means no filter at all.
    pub fn resolve(&self, principal: Option<&Principal>) -> Result<Value> {
        let (name, value) = match self {
            Self::Constant(value) => return Ok(value.clone()),
            Self::Subject => ("subject", principal.map(|who| who.subject().into())),
            Self::Attribute(name) => {
                (&**name, principal.and_then(|who| who.attribute(name)).cloned())
            }
        };
        value.filter(|value| !is_blank(value)).ok_or_else(|| missing(name))
    }
}

/// A list is only as good as its worst item.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty() || items.iter().any(is_blank),
        Value::Object(members) => members.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// A call's arguments without the pinned ones, which is what may be stored or traced.
pub fn caller_arguments(call: &ValidCall) -> Map<String, Value> {
    call.shown_arguments()
}

fn missing(attribute: &str) -> Error {
    let message = format!("this call needs a principal with `{attribute}`, and has none");
    Error::new(ErrorCode::PolicyDenied, message)
        .with_help("an argument is pinned to it; the host must supply it with the principal")
}

impl TryFrom<Value> for Pin {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let Value::Object(entries) = value else { return Ok(Self::Constant(value)) };
        let mut entries = entries.into_iter();
        match (entries.next(), entries.next()) {
            (Some((key, value)), None) if key == "value" => Ok(Self::Constant(value)),
            (Some((key, Value::String(name))), None) if key == "principal" => {
                Ok(if name == "subject" { Self::Subject } else { Self::Attribute(name) })
            }
            _ => Err("a pin is a scalar, a list, `{principal: ATTRIBUTE}` or `{value: ANYTHING}`"),
        }
    }
}

impl fmt::Debug for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(_) => f.write_str("Constant(..)"),
            Self::Subject => f.write_str("Subject"),
            Self::Attribute(name) => write!(f, "Attribute({name})"),
        }
    }
}
