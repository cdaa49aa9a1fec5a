//! What is wrong with a value, and where.

use std::fmt::{self, Write};

use sr_model::text::shorten;

const MOST_SHOWN: usize = 5;
const LONGEST_KEY: usize = 80;

/// The result of validating one value.
pub(crate) struct Report {
    /// The keywords that the value breaks.
    pub(crate) violations: Vec<Violation>,
    /// The places where it met a keyword that cannot be evaluated.
    pub(crate) unenforced: Vec<Violation>,
}

impl Report {
    pub(crate) fn new(mut violations: Vec<Violation>, unenforced: Vec<Violation>) -> Self {
        // An unenforced keyword passes, so "matches too much" around one proves nothing.
        let undecided: std::collections::HashSet<_> = unenforced
            .iter()
            .flat_map(|u| (0..=u.path.len()).filter_map(|end| u.path.get(..end)))
            .collect();
        violations
            .retain(|v| !(matches!(v.keyword, "not" | "oneOf") && undecided.contains(&*v.path)));
        Self { violations, unenforced }
    }

    /// Adds the report on a part of the value, with each path restated by `locate`.
    pub(crate) fn absorb(&mut self, part: Self, locate: impl Fn(Violation) -> Violation) {
        self.violations.extend(part.violations.into_iter().map(&locate));
        self.unenforced.extend(part.unenforced.into_iter().map(&locate));
    }
}

/// One keyword that one part of a value breaks.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Violation {
    pub(crate) path: Vec<Token>,
    pub(crate) keyword: &'static str,
    /// Continues a sentence that starts with the path. It never quotes the value.
    pub(crate) message: String,
}

/// One step into a value.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Token {
    Key(String),
    Index(usize),
}

impl Violation {
    pub(crate) fn new(keyword: &'static str, message: impl Into<String>) -> Self {
        Self { path: Vec::new(), keyword, message: message.into() }
    }

    pub(crate) fn missing(member: &str) -> Self {
        Self::new("required", "is missing").under(&[Token::Key(member.to_owned())])
    }

    /// The same violation, seen from the value in which `path` leads to this one.
    pub(crate) fn under(mut self, path: &[Token]) -> Self {
        self.path.splice(..0, path.iter().cloned());
        self
    }

    /// The member names along the path.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.path.iter().filter_map(|token| match token {
            Token::Key(key) => Some(key.as_str()),
            Token::Index(_) => None,
        })
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut path = String::new();
        for token in &self.path {
            match token {
                Token::Key(key) => {
                    let dot = if path.is_empty() { "" } else { "." };
                    write!(path, "{dot}{}", shorten(key, LONGEST_KEY).escape_debug())?;
                }
                Token::Index(index) => write!(path, "[{index}]")?,
            }
        }
        let subject = if path.is_empty() { "the value".to_owned() } else { format!("`{path}`") };
        write!(f, "{subject} {} ({})", self.message, self.keyword)
    }
}

/// A few lines about `violations`. One that recurs in many records is shown for the first.
pub(crate) fn summarize<'a>(violations: impl IntoIterator<Item = &'a Violation>) -> Vec<String> {
    let mut kinds = indexmap::IndexMap::new();
    for violation in violations {
        let kind = (violation.keys().collect::<Vec<_>>(), &violation.message);
        kinds.entry(kind).or_insert(violation);
    }
    let mut lines: Vec<_> = kinds.values().take(MOST_SHOWN).map(ToString::to_string).collect();
    if kinds.len() > MOST_SHOWN {
        lines.push(format!("and {} more", kinds.len() - MOST_SHOWN));
    }
    lines
}
