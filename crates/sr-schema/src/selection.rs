//! What a caller gets back from a result.

use sr_model::{Endpoint, Error, ErrorCode, Result};
use sr_validate::{Shape, Violation};

use crate::{
    Fields, Hidden,
    id::{self, Segment},
};

const MOST_FIELDS: usize = 1024;

/// Checked field ids, and the fields to hide, for one endpoint.
#[derive(Clone, Debug)]
pub struct Selection {
    endpoint: Endpoint,
    hidden: Hidden,
    ids: Vec<String>,
    /// What is kept of each record.
    shape: Shape,
}

impl Selection {
    /// Selects the fields `ids`, or everything if there are none.
    ///
    /// An id that is undeclared or hidden is the same `unknown_field` error.
    pub fn new(endpoint: &Endpoint, ids: &[String], hidden: &Hidden) -> Result<Self> {
        if ids.len() > MOST_FIELDS {
            let message = format!("at most {MOST_FIELDS} fields can be selected");
            return Err(
                Error::new(ErrorCode::InvalidArguments, message).with_help("select their parents")
            );
        }
        let (fields, mut shape) = (Fields::new(endpoint).hiding(hidden), Shape::default());
        for id in ids {
            for path in fields.paths(id)? {
                // A field through an array keeps its nesting; any other is returned flat.
                let kept = match path.iter().map(Segment::key).collect::<Option<Vec<_>>>() {
                    Some(keys) => shape.member(id, &keys),
                    None => path.iter().fold(&mut shape, |shape, step| match step.key() {
                        Some(key) => shape.member(key, &[key]),
                        None => shape.items(),
                    }),
                };
                kept.keep_whole();
            }
        }
        Ok(Self { endpoint: endpoint.clone(), hidden: hidden.clone(), ids: ids.to_vec(), shape })
    }

    /// The endpoint whose fields these are.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The selected ids; none means everything. [`Fields::get`] gives the path of each.
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// The fields that the caller must not see.
    pub fn hidden(&self) -> &Hidden {
        &self.hidden
    }

    /// `None` if everything is returned.
    pub(crate) fn shape(&self) -> Option<&Shape> {
        (!self.ids.is_empty()).then_some(&self.shape)
    }

    /// Whether the field `id`, or a part of it, is returned.
    pub(crate) fn touches(&self, id: &str) -> bool {
        let overlaps = |own: &String| id::is_within(id, own) || id::is_within(own, id);
        self.ids.is_empty() || self.ids.iter().any(overlaps)
    }

    /// Whether `violation` lies in what is returned. A record of the wrong type always does,
    /// and so does a violation whose place is not known.
    pub(crate) fn returns(&self, violation: &Violation) -> bool {
        let field = violation.keys().collect::<Vec<_>>().join(".");
        self.ids.is_empty()
            || (field.is_empty() && matches!(violation.keyword, "type" | "schema"))
            || self.ids.iter().any(|id| id::is_within(&field, id))
    }
}
