//! The tools that a host sees, and what a call to one of them asks for.

mod direct;
pub(crate) mod router;
mod schema;
mod tidy;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sr_model::{Call, Error, ErrorCode, Result, text};

pub(crate) use direct::DirectTools;

pub(crate) enum Intent {
    Search(router::SearchInput),
    Describe(router::DescribeInput),
    Call { call: Call, read_only: bool },
    Resume { route: String, cursor: String },
}

/// Takes one optional argument out. Models often give `null` for one that they do not use.
fn take<T: DeserializeOwned>(arguments: &mut Map<String, Value>, name: &str) -> Result<Option<T>> {
    let value = arguments.shift_remove(name).unwrap_or_default();
    serde_json::from_value(value)
        .map_err(|cause| invalid(format!("`{name}`: {}", text::shorten(&cause.to_string(), 300))))
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
