//! Which parts of a document are structure, and which are data.
//!
//! Only the places listed here can hold a reference or an identifier. Examples, defaults,
//! extensions and whatever else no contract needs are never entered, so they cause no fetch.

use serde_json::{Map, Value};
use sr_model::walk::{Holds, holds};

use crate::{keywords, pointer};

/// What the value at some place is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// An object that OpenAPI or OpenRPC defines, or a list of them.
    Api,
    /// Such objects under names of the author's choice.
    ApiByName,
    /// The same with `x-` extensions among them, as in `paths` and `responses`.
    ApiByKey,
    /// A schema, or a list of them.
    Schema,
    /// Schemas under names of the author's choice.
    SchemaByName,
    /// A referenced file: a schema, or a map that holds schemas under any names.
    Library,
}

impl Role {
    /// The role of a whole document.
    pub(crate) fn of_root(root: &Value) -> Self {
        let is_api = ["openapi", "swagger", "openrpc", "components"]
            .iter()
            .any(|key| root.get(key).is_some());
        if is_api { Self::Api } else { Self::Schema }
    }

    pub(crate) fn is_schema(self) -> bool {
        matches!(self, Self::Schema | Self::Library)
    }

    /// Visits every structural object from `value` down, parents first.
    pub(crate) fn walk<'v>(
        self,
        value: &'v Value,
        at: &mut String,
        visit: &mut impl FnMut(&'v Map<String, Value>, Self, &str),
    ) {
        if let Value::Object(object) = value {
            visit(object, self, at);
        }
        let mut descend = |segment: &str, role: Self, child: &'v Value| {
            let length = at.len();
            pointer::push(at, segment);
            if at.len() <= pointer::MAX_BYTES {
                role.walk(child, at, visit);
            }
            at.truncate(length);
        };
        match value {
            Value::Object(object) => {
                for (key, child) in object.iter().filter(|(_, child)| is_collection(child)) {
                    if let Some(role) = self.of_member(key) {
                        descend(key, role, child);
                    }
                }
            }
            Value::Array(items) => {
                for (index, item) in
                    items.iter().enumerate().filter(|(_, item)| is_collection(item))
                {
                    descend(&index.to_string(), self.of_item(), item);
                }
            }
            _ => {}
        }
    }

    fn of_item(self) -> Self {
        match self {
            Self::Api | Self::ApiByName | Self::ApiByKey => Self::Api,
            Self::Schema | Self::SchemaByName | Self::Library => Self::Schema,
        }
    }

    fn of_member(self, key: &str) -> Option<Self> {
        match self {
            Self::Api => Self::of_api_member(key),
            Self::ApiByName => Some(Self::Api),
            Self::ApiByKey => (!key.starts_with("x-")).then_some(Self::Api),
            Self::SchemaByName => Some(Self::Schema),
            Self::Schema | Self::Library => match holds(key) {
                Holds::Schemas => Some(Self::Schema),
                Holds::NamedSchemas => Some(Self::SchemaByName),
                Holds::Data => {
                    (self == Self::Library && !keywords::is_data(key)).then_some(Self::Schema)
                }
            },
        }
    }

    fn of_api_member(key: &str) -> Option<Self> {
        match key {
            "schema" | "itemSchema" | "items" => Some(Self::Schema),
            "schemas" | "definitions" => Some(Self::SchemaByName),
            "paths" | "responses" => Some(Self::ApiByKey),
            "additionalOperations"
            | "content"
            | "contentDescriptors"
            | "encoding"
            | "headers"
            | "mediaTypes"
            | "parameters"
            | "pathItems"
            | "requestBodies"
            | "securityDefinitions"
            | "securitySchemes" => Some(Self::ApiByName),
            "components" | "info" | "servers" | "requestBody" | "methods" | "params" | "result"
            | "get" | "put" | "post" | "delete" | "options" | "head" | "patch" | "trace"
            | "query" => Some(Self::Api),
            _ => None,
        }
    }
}

fn is_collection(value: &Value) -> bool {
    value.is_object() || value.is_array()
}
