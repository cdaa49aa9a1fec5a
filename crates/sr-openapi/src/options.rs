//! What trusted code allows a document to ask for.

use sr_model::Limits;

/// The settings of [`compile`](crate::compile()). The default opts in to nothing.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub(crate) nested_brackets: bool,
    pub(crate) allow_reserved: bool,
    pub(crate) limits: Limits,
}

impl Options {
    /// Writes nested query and form values as `a[b][0]=c` instead of refusing them.
    #[must_use]
    pub fn nested_brackets(self, nested_brackets: bool) -> Self {
        Self { nested_brackets, ..self }
    }

    /// Honours `allowReserved` instead of refusing the calls that use such a parameter.
    #[must_use]
    pub fn allow_reserved(self, allow_reserved: bool) -> Self {
        Self { allow_reserved, ..self }
    }

    /// Bounds the work of compiling. The default is [`Limits::STRICT`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { nested_brackets: false, allow_reserved: false, limits: Limits::STRICT }
    }
}
