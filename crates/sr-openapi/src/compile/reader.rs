//! What reading any part of a document needs: its version, its references and its schemas.

use sr_model::{Blocker, Definitions, Finding, FindingCode, Slips};
use sr_resolve::{Bundle, CompiledSchema, Dialect, Meter, Node, SchemaCompiler};

use super::security::Schemes;
use super::version::Version;
use crate::Options;

pub(super) struct Reader<'b> {
    pub(super) root: Node<'b>,
    pub(super) version: Version,
    pub(super) options: Options,
    pub(super) is_lenient: bool,
    pub(super) meter: &'b Meter,
    schemas: SchemaCompiler<'b>,
    pub(super) schemes: Schemes<'b>,
    /// What concerns no single operation.
    pub(super) findings: Vec<Finding>,
    /// Those of the schemas that the current operation has used.
    pub(super) slips: Slips,
}

impl<'b> Reader<'b> {
    pub(super) fn new(
        bundle: &'b Bundle,
        version: Version,
        options: Options,
        meter: &'b Meter,
    ) -> Self {
        let root = bundle.root();
        let schemas = SchemaCompiler::new(bundle, Dialect::of(root.value()));
        let schemes = Schemes::read(&root);
        let (is_lenient, findings, slips) = (bundle.is_lenient(), Vec::new(), Slips::default());
        Self { root, version, options, is_lenient, meter, schemas, schemes, findings, slips }
    }

    pub(super) fn request_schema(&mut self, node: &Node<'b>) -> CompiledSchema {
        let compiled = self.schemas.compile(node).for_request();
        self.used(compiled)
    }

    /// The schema that Swagger writes into a parameter, among the parameter's `own_keys`.
    pub(super) fn inline_schema(&mut self, node: &Node<'b>, own_keys: &[&str]) -> CompiledSchema {
        let compiled = self.schemas.compile_without(node, own_keys).for_request();
        self.used(compiled)
    }

    pub(super) fn reply_schema(&mut self, node: &Node<'b>) -> CompiledSchema {
        let compiled = self.schemas.compile(node).for_reply();
        self.used(compiled)
    }

    fn used(&mut self, compiled: CompiledSchema) -> CompiledSchema {
        self.slips |= compiled.slips;
        compiled
    }

    /// What a parameter, body or response stands for. Its whole size is paid for on each use.
    pub(super) fn follow(&self, node: &Node<'b>) -> Result<Node<'b>, Blocker> {
        let target = node.follow()?;
        if self.meter.spend_on(target.value()) {
            return Ok(target);
        }
        Err(Blocker::new(FindingCode::UNRESOLVED_REF, "compiling ran out of steps"))
    }

    /// An operation's own setting, or else the document's.
    pub(super) fn inherited(&self, operation: &Node<'b>, key: &str) -> Option<Node<'b>> {
        let setting = operation.get(key).or_else(|| self.root.get(key))?;
        self.meter.spend_on(setting.value()).then_some(setting)
    }

    pub(super) fn finish(self) -> (Definitions, Vec<Finding>) {
        let (definitions, mut findings) = self.schemas.finish();
        findings.extend(self.findings);
        (definitions, findings)
    }
}
