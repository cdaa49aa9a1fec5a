//! Findings, each with its line where the schema has lines.

use apollo_compiler::parser::SourceSpan;
use sr_model::{Blocker, EndpointSpec, Finding, FindingCode, text::shorten};

use crate::SchemaDocument;

const MOST_FINDINGS: usize = 1_000;
const MAX_MESSAGE_CHARS: usize = 400;

pub(super) struct Report<'a> {
    tool: &'a str,
    document: &'a SchemaDocument,
    findings: Vec<Finding>,
}

impl<'a> Report<'a> {
    pub(super) fn new(tool: &'a str, document: &'a SchemaDocument) -> Self {
        Self { tool, document, findings: document.findings.clone() }
    }

    /// `pointer` is made of a type's name and those of its field and argument.
    pub(super) fn add(
        &mut self,
        code: FindingCode,
        pointer: &str,
        at: Option<SourceSpan>,
        message: impl AsRef<str>,
    ) -> Option<&mut Finding> {
        if self.findings.len() >= MOST_FINDINGS {
            return None;
        }
        let mut finding = Finding::new(code, pointer, shorten(message.as_ref(), MAX_MESSAGE_CHARS));
        let line = |sources| Some(at?.line_column(sources)?.line);
        finding.line = line(&self.document.schema.sources);
        if let Some((file, operations)) = &self.document.operations
            && let Some(line) = line(&operations.sources)
        {
            (finding.document, finding.line) = (Some(file.clone()), Some(line));
        }
        self.findings.push(finding);
        self.findings.last_mut()
    }

    /// Makes `endpoint` uncallable, and says why.
    pub(super) fn block(
        &mut self,
        endpoint: &mut EndpointSpec,
        blocker: Blocker,
        pointer: &str,
        at: Option<SourceSpan>,
    ) {
        let route = format!("{}.{}", self.tool, endpoint.name);
        if let Some(finding) = self.add(blocker.code.clone(), pointer, at, &blocker.message) {
            finding.route = Some(route);
        }
        endpoint.blocked = Some(blocker);
    }

    pub(super) fn into_findings(self) -> Vec<Finding> {
        self.findings
    }
}
