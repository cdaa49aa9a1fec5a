//! What is wrong with a value, and where.

use std::fmt::{self, Write};

use sr_model::text::shorten;

const MOST_SHOWN: usize = 5;
/// How many kinds of violation a report keeps of each group.
pub(crate) const MOST_KEPT: usize = 32;
pub(crate) const MOST_ALTERNATIVES: usize = 12;
const LONGEST_KEY: usize = 80;

/// The result of validating one value.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The keywords that the value breaks. One that recurs in many records is here for the first.
    pub violations: Vec<Violation>,
    /// The places where it met a keyword that cannot be evaluated.
    pub unenforced: Vec<Violation>,
}

impl Report {
    /// Adds the report on a part of the value, with each path restated by `locate`.
    pub fn absorb(&mut self, part: Self, locate: impl Fn(Violation) -> Violation) {
        self.violations.extend(part.violations.into_iter().map(&locate));
        self.unenforced.extend(part.unenforced.into_iter().map(&locate));
    }
}

/// One keyword that one part of a value breaks.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// The way to the part.
    pub path: Vec<Token>,
    /// The keyword.
    pub keyword: &'static str,
    /// Continues a sentence that starts with the path. It never quotes the value.
    pub message: String,
}

/// One step into a value.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Token {
    /// A member of an object.
    Key(String),
    /// An item of an array.
    Index(usize),
}

impl Violation {
    /// A violation by the whole value.
    pub fn new(keyword: &'static str, message: impl Into<String>) -> Self {
        Self { path: Vec::new(), keyword, message: message.into() }
    }

    /// A required member is not there.
    pub fn missing(member: &str) -> Self {
        Self::new("required", "is missing").under(&[Token::Key(member.to_owned())])
    }

    /// The same violation, seen from the value in which `path` leads to this one.
    #[must_use]
    pub fn under(mut self, path: &[Token]) -> Self {
        self.path.splice(..0, path.iter().cloned());
        self
    }

    /// The member names along the path.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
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
pub fn summarize<'a>(violations: impl IntoIterator<Item = &'a Violation>) -> Vec<String> {
    let mut kinds = indexmap::IndexMap::new();
    let mut count = 0;
    for violation in violations {
        count += 1;
        let kind = (violation.keys().collect::<Vec<_>>(), &violation.message);
        kinds.entry(kind).or_insert(violation);
    }
    let mut lines: Vec<_> = kinds.values().take(MOST_SHOWN).map(ToString::to_string).collect();
    if count >= MOST_KEPT {
        lines.push("and more".to_owned());
    } else if kinds.len() > MOST_SHOWN {
        lines.push(format!("and {} more", kinds.len() - MOST_SHOWN));
    }
    lines
}

pub(crate) fn must_be(mut alternatives: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<_> = alternatives.by_ref().take(MOST_ALTERNATIVES).collect();
    shown.extend(alternatives.next().map(|_| "…".to_owned()));
    format!("must be {}", shown.join(" or "))
}
