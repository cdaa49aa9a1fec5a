//! Findings for the parts of a document that become no endpoint, argument or server.

use std::collections::BTreeSet;

use sr_model::{Finding, text::shorten};
use sr_resolve::Node;

use crate::codes;

const LONGEST_LIST: usize = 300;

pub(super) fn at_the_root(root: &Node<'_>, has_operations: bool) -> Vec<Finding> {
    let filled = |key| root.get(key).filter(|table| table.entries().next().is_some());
    let mut findings = Vec::new();
    if let Some(hooks) = filled("webhooks").or_else(|| filled("x-webhooks")) {
        let message = "webhooks are requests that the service makes; none is called";
        findings.push(Finding::new(codes::NOT_AN_ENDPOINT, hooks.pointer(), message));
    } else if !has_operations {
        let message = "the document has no operation under `paths`";
        findings.push(Finding::new(codes::NOT_AN_ENDPOINT, "", message));
    }
    if let Some(host) = filled("x-ms-parameterized-host") {
        let message = "`x-ms-parameterized-host` is not read; set `base_url`";
        findings.push(Finding::new(codes::SKIPPED, host.pointer(), message));
    }
    findings
}

pub(super) fn callbacks(operation: &Node<'_>) -> Option<Finding> {
    let callbacks = operation.get("callbacks").filter(|all| all.entries().next().is_some())?;
    let message = "callbacks are requests that the service makes; none is called";
    Some(Finding::new(codes::NOT_AN_ENDPOINT, callbacks.pointer(), message))
}

/// A member of a Path Item that looks like an operation, under a key that names no method.
pub(super) fn unknown_method(key: &str, member: &Node<'_>) -> Option<Finding> {
    member.value().get("responses").or_else(|| member.value().get("operationId"))?;
    let message = format!("`{}` is not a method, so this operation is left out", shorten(key, 80));
    Some(Finding::new(codes::SKIPPED, member.pointer(), message))
}

/// One finding for the whole document, since a generator lists the same types everywhere.
pub(super) fn media_types(unwritable: BTreeSet<String>) -> Option<Finding> {
    let types = Vec::from_iter(unwritable).join(", ");
    let types = Some(shorten(&types, LONGEST_LIST)).filter(|types| !types.is_empty())?;
    let message =
        format!("some bodies cannot be written as {types}; their other types are offered");
    Some(Finding::new(codes::SKIPPED, "", message))
}
