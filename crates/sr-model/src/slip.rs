//! The kinds of mistake in published documents that `lenient: true` reads past.

use std::ops::BitOrAssign;

use serde_json::Value;

use crate::{Call, Error, ErrorCode};

/// A way in which a document, read literally, says something other than its publisher meant.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Slip {
    /// `nullable` stands where it has no effect.
    Nullable,
    /// A value can fit several branches of a `oneOf`.
    OverlappingBranches,
    /// A schema with a `discriminator` stands for its subtypes.
    Subtypes,
    /// One part of an `allOf` forbids the properties of another.
    ClosedParts,
    /// A string's format says that an integer will do too.
    IntOrString,
    /// A `$recursiveRef` or `$dynamicRef` has only one possible target.
    DynamicReference,
    /// A reference in a reply's schema leads nowhere.
    DanglingReference,
    /// A request's schema has `readOnly` properties.
    ReadOnly,
    /// An exploded object has a member that is a list.
    ListInObject,
    /// A variable of the path carries a pattern.
    PathPattern,
    /// A JSON Patch is declared as an object.
    JsonPatch,
}

/// For each slip: words of the refusals that it causes, and what `lenient: true` does about it.
const CURES: [(Slip, &[&str], &str); 11] = [
    (Slip::DynamicReference, &["`$recursive", "`$dynamic"], "follows this document's reference"),
    (Slip::DanglingReference, &["the reference `"], "accepts any reply in its place"),
    (Slip::PathPattern, &["no argument", "is missing"], "reads `{name:pattern}` as `{name}`"),
    (Slip::JsonPatch, &["no argument", "(type)"], "takes a JSON Patch as a list, in `body`"),
    (Slip::ListInObject, &["nested value"], "sends a list in an object as repeated pairs"),
    (
        Slip::Nullable,
        &["(type)", "Of)", "(enum)", "(const)"],
        "takes null wherever it says `nullable`",
    ),
    (Slip::OverlappingBranches, &["(oneOf)"], "accepts a value that fits several branches"),
    (Slip::ClosedParts, &["additionalProperties"], "accepts the properties of all `allOf` parts"),
    (Slip::IntOrString, &["(type)"], "takes an integer for an `int-or-string`"),
    (Slip::Subtypes, &["no argument"], "takes the members of subtypes, in `body`"),
    (Slip::ReadOnly, &["no argument", "(false)"], "lets a caller give `readOnly` properties"),
];

/// A set of [`Slip`]s.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Slips(u16);

impl Slips {
    /// Whether it holds this one.
    pub fn contains(self, slip: Slip) -> bool {
        self.0 & Self::from(slip).0 != 0
    }

    /// The set without this one.
    #[must_use]
    pub fn without(self, slip: Slip) -> Self {
        Self(self.0 & !Self::from(slip).0)
    }

    /// The slips that can be why this call is refused.
    #[must_use]
    pub fn bearing_on(self, call: &Call) -> Self {
        if !self.contains(Slip::Nullable) {
            return self;
        }
        let mut pending: Vec<_> = call.arguments.values().collect();
        while let Some(value) = pending.pop() {
            match value {
                Value::Null => return self,
                Value::Array(items) => pending.extend(items),
                Value::Object(members) => pending.extend(members.values()),
                Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
            }
        }
        self.without(Slip::Nullable)
    }

    /// Names `lenient` in the help of a refusal that one of these slips can have caused.
    #[must_use]
    pub fn explain(self, refusal: Error) -> Error {
        let is_cause = |(slip, symptoms, _): &&(Slip, &[&str], &str)| {
            self.contains(*slip) && symptoms.iter().any(|words| refusal.message().contains(words))
        };
        let is_typo = refusal.help().is_some_and(|help| help.starts_with("did you mean"));
        let is_curable = !is_typo
            && matches!(refusal.code(), ErrorCode::InvalidArguments | ErrorCode::Unsupported);
        let Some((.., cure)) = CURES.iter().find(is_cause).filter(|_| is_curable) else {
            return refusal;
        };
        let earlier = refusal.help().map(|help| format!("{help}; ")).unwrap_or_default();
        refusal.with_help(format!("{earlier}a source with `lenient: true` {cure}"))
    }
}

impl From<Slip> for Slips {
    fn from(slip: Slip) -> Self {
        Self(1 << slip as u16)
    }
}

impl<S: Into<Self>> BitOrAssign<S> for Slips {
    fn bitor_assign(&mut self, other: S) {
        self.0 |= other.into().0;
    }
}
