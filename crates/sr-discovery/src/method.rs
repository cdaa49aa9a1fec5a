//! Finds the methods in a document's tree of resources.

use serde_json::Value;
use sr_model::{Finding, text::pointer_token};
use sr_openapi::codes::INVALID_OPERATION;
use sr_resolve::Meter;

use crate::api::{entries, member};

pub(crate) struct Method<'d> {
    /// Its resources and its own name, as in `users.messages.list`. No two methods share one.
    pub(crate) name: String,
    pub(crate) pointer: String,
    pub(crate) value: &'d Value,
}

impl Method<'_> {
    /// The names of its resources.
    pub(crate) fn group(&self) -> Option<&str> {
        Some(self.name.rsplit_once('.')?.0)
    }
}

pub(crate) fn all<'d>(root: &'d Value, meter: &Meter, found: &mut Vec<Finding>) -> Vec<Method<'d>> {
    let mut walk = Walk { meter, methods: Vec::new(), findings: found };
    walk.resource(root, "", "");
    walk.methods
}

struct Walk<'d, 'a> {
    meter: &'a Meter,
    methods: Vec<Method<'d>>,
    findings: &'a mut Vec<Finding>,
}

impl<'d> Walk<'d, '_> {
    /// The parser's bound on nesting bounds the recursion.
    fn resource(&mut self, resource: &'d Value, prefix: &str, at: &str) {
        for table in ["methods", "resources"] {
            if member(resource, table).is_some_and(|it| !it.is_object()) {
                self.leave_out(format!("{at}/{table}"), "it is not an object");
            }
            for (key, value) in entries(resource, table) {
                // Every name repeats those of the resources above it.
                if !self.meter.spend(1 + at.len() / 16) {
                    return;
                }
                let pointer = format!("{at}/{table}/{}", pointer_token(key));
                let name = format!("{prefix}{key}");
                if !value.is_object() {
                    self.leave_out(pointer, "it is not an object");
                } else if !is_name(key) {
                    self.leave_out(pointer, "a name has only letters, digits, `_` and `-`");
                } else if table == "methods" {
                    self.methods.push(Method { name, pointer, value });
                } else {
                    self.resource(value, &(name + "."), &pointer);
                }
            }
        }
    }

    fn leave_out(&mut self, pointer: String, why: &str) {
        let message = format!("this is left out: {why}");
        self.findings.push(Finding::new(INVALID_OPERATION, pointer, message));
    }
}

/// A dot or a wildcard would let one method pose as another in a policy's globs.
fn is_name(key: &str) -> bool {
    !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}
