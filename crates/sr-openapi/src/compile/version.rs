//! The versions of the specification that a document can be written for.

use sr_model::{Error, ErrorCode, Result, text};
use sr_resolve::Document;

use super::values::scalar_text;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Version {
    Swagger2,
    V3_0,
    V3_1,
    V3_2,
}

impl Version {
    /// The version of a document whose outline is sound.
    pub(super) fn of(document: &Document) -> Result<Self> {
        let root = document.root();
        let refuse = |pointer: &str, message: &str| {
            let error = Error::new(ErrorCode::InvalidDocument, message)
                .with_help("give an OpenAPI 3.0, 3.1 or 3.2 document, or a Swagger 2.0 one");
            Err(document.error_at(pointer, error))
        };
        let declared = ["swagger", "openapi"].into_iter().find_map(|k| Some((k, root.get(k)?)));
        let Some((key, number)) = declared else {
            return refuse("", "the document has neither an `openapi` nor a `swagger` version");
        };
        if root.get("paths").is_some_and(|paths| !paths.is_object() && !paths.is_null()) {
            return refuse("/paths", "`paths` is not an object");
        }
        let number = scalar_text(number).unwrap_or_default();
        let mut digits = number.trim().split('.');
        match (key, digits.next(), digits.next().unwrap_or("0")) {
            ("swagger", Some("2"), "0") => Ok(Self::Swagger2),
            ("openapi", Some("3"), "0") => Ok(Self::V3_0),
            ("openapi", Some("3"), "1") => Ok(Self::V3_1),
            ("openapi", Some("3"), "2") => Ok(Self::V3_2),
            _ => {
                let number = text::shorten(&number, 20);
                refuse(&format!("/{key}"), &format!("`{key}` version {number:?} is not supported"))
            }
        }
    }
}
