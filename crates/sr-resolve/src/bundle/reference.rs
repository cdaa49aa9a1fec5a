//! What a `$ref` leads to.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use sr_model::{Blocker, FindingCode};

use super::address::Address;
use super::{Bundle, split};
use crate::{codes, pointer};

/// The place that a reference names.
pub(crate) struct Target<'b> {
    pub(crate) pointer: String,
    pub(crate) value: &'b Value,
    /// Nothing is where the reference points, but it fits a schema or document around it.
    pub(crate) is_rebased: bool,
}

/// Why a reference has no target.
pub(crate) enum Unresolved {
    /// It names a document that the bundle lacks.
    OtherDocument(Address),
    NotAUri,
    NoSuchAnchor,
    NoSuchPlace,
}

impl Unresolved {
    pub(crate) fn explain(&self, reference: &str) -> String {
        let cause = match self {
            Self::OtherDocument(_) => {
                "names another document; set `external_refs: true` to load it"
            }
            Self::NotAUri => "is not a URI",
            Self::NoSuchAnchor => "names an anchor that no schema declares",
            Self::NoSuchPlace => "leads nowhere",
        };
        format!("the reference `{reference}` {cause}")
    }

    pub(crate) fn blocker(&self, reference: &str) -> Blocker {
        let code = match self {
            Self::OtherDocument(_) => FindingCode::EXTERNAL_REF,
            Self::NotAUri | Self::NoSuchAnchor => codes::REFERENCE_REFUSED,
            Self::NoSuchPlace => FindingCode::UNRESOLVED_REF,
        };
        Blocker::new(code, self.explain(reference))
    }
}

impl Bundle {
    /// Resolves the reference that is written at `at`, one step.
    pub(crate) fn resolve(&self, at: &str, reference: &str) -> Result<Target<'_>, Unresolved> {
        // The fragment is split off first: real ones hold braces and spaces, which a URI may not.
        let (name, written) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(written).decode_utf8_lossy();
        let scope = self.index.scope(at);
        let resource = if name.is_empty() {
            &scope.resource
        } else {
            let address = self.index.address(scope, name).ok_or(Unresolved::NotAUri)?;
            self.index.resource(&address).ok_or(Unresolved::OtherDocument(address))?
        };
        if !fragment.is_empty() && !fragment.starts_with('/') {
            let anchored = self.index.anchor(resource, &fragment);
            return anchored.and_then(|at| self.target(at, "")).ok_or(Unresolved::NoSuchAnchor);
        }
        self.target(resource, &fragment)
            .or_else(|| written.starts_with('/').then(|| self.target(resource, written))?)
            .or_else(|| name.is_empty().then(|| self.rebased(at, &fragment))?)
            .ok_or(Unresolved::NoSuchPlace)
    }

    /// Generators paste in whole schemas that keep saying `#/$defs/…`, and give components an `$id`
    /// while they keep saying `#/components/…`.
    fn rebased(&self, at: &str, fragment: &str) -> Option<Target<'_>> {
        let is_pasted =
            ["/$defs/", "/definitions/"].iter().any(|table| fragment.starts_with(table));
        let target = pointer::ancestors(at)
            .filter(|ancestor| is_pasted || split(ancestor).1.is_empty())
            .find_map(|ancestor| self.target(ancestor, fragment))?;
        Some(Target { is_rebased: true, ..target })
    }

    fn target(&self, resource: &str, fragment: &str) -> Option<Target<'_>> {
        // Spelled anew, so that a place has one pointer and is normalised once.
        let mut pointer = resource.to_owned();
        pointer::segments(fragment).for_each(|segment| pointer::push(&mut pointer, &segment));
        Some(Target { value: self.value_at(&pointer)?, pointer, is_rebased: false })
    }
}
