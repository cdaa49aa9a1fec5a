//! What trusted code decides about validation.

use serde::Deserialize;

/// What a result that violates its schema leads to.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ResponseMode {
    /// Any violation fails the call.
    #[default]
    Strict,
    /// A violation inside what is returned fails the call.
    Selected,
    /// The data is returned, with warnings about violations in it. `null` is accepted anywhere.
    Warn,
}
