//! An operation as it has been read: its parameters and bodies are not yet arguments.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use sr_model::{Blocker, EndpointSpec, Finding, FindingCode, ParameterSpec, Schema, Slip};
use sr_resolve::Node;

use crate::layout::{Layout, RequestLayout};
use crate::media::Media;

/// The members of a Path Item. Those beside a `$ref` override those behind it.
pub(super) type PathItem<'b> = IndexMap<&'b str, Node<'b>>;

#[derive(Default)]
pub(super) struct Operation {
    pub(super) spec: EndpointSpec,
    pub(super) pointer: String,
    /// Whether the document names it.
    pub(super) has_id: bool,
    pub(super) is_lenient: bool,
    pub(super) parameters: Vec<Parameter>,
    /// One for each media type. The first is the default.
    pub(super) bodies: Vec<Body>,
    pub(super) layout: RequestLayout,
    pub(super) findings: Vec<Finding>,
}

impl Operation {
    pub(super) fn note(&mut self, code: FindingCode, pointer: &str, message: impl Into<String>) {
        self.findings.push(Finding::new(code, pointer, message));
    }

    /// Makes every call fail, and reports why.
    pub(super) fn block(&mut self, pointer: &str, blocker: Blocker) {
        self.findings.push(blocker.to_finding(pointer));
        // The least message, so that the contract does not depend on the order of reading.
        if self.spec.blocked.as_ref().is_none_or(|known| blocker.message < known.message) {
            self.spec.blocked = Some(blocker);
        }
    }

    /// Whether to read a slip as it was meant. If so it is reported, and otherwise recorded.
    pub(super) fn mends(&mut self, slip: Slip, message: impl Into<String>) -> bool {
        if self.is_lenient {
            let code = sr_resolve::codes::LENIENT_READING;
            self.findings.push(Finding::new(code, &self.pointer, message));
        } else {
            self.spec.slips |= slip;
        }
        self.is_lenient
    }

    pub(super) fn request_schemas(&mut self) -> impl Iterator<Item = &mut Schema> {
        let parameters = self.parameters.iter_mut().map(|parameter| &mut parameter.spec.schema);
        parameters.chain(self.bodies.iter_mut().flat_map(|body| &mut body.schema))
    }

    pub(super) fn response_schemas(&mut self) -> impl Iterator<Item = &mut Schema> {
        self.spec.outputs.iter_mut().flat_map(|output| &mut output.schema)
    }
}

/// A parameter that will become an argument.
pub(super) struct Parameter {
    pub(super) spec: ParameterSpec,
    pub(super) pointer: String,
    pub(super) layout: Layout,
    /// Given in place of a style.
    pub(super) content: Option<Content>,
    /// Whether the document says that its value may be several segments of the path.
    pub(super) spans_segments: bool,
}

/// A body in one media type.
pub(super) struct Body {
    pub(super) pointer: String,
    pub(super) description: String,
    pub(super) required: bool,
    pub(super) content: Content,
    pub(super) schema: Option<Schema>,
    pub(super) blocker: Option<Blocker>,
}

/// The media type of a body or a parameter.
#[derive(Clone, Default)]
pub(super) struct Content {
    /// Absent where the document offers none that is well-formed.
    pub(super) media: Option<Media>,
    /// What the document says about the members of a form.
    pub(super) encodings: BTreeMap<String, Encoding>,
}

/// An Encoding Object, or what a Swagger form parameter says in its place.
#[derive(Clone, Default)]
pub(super) struct Encoding {
    pub(super) style: Option<Result<Layout, Blocker>>,
    pub(super) media: Option<Media>,
}
