//! The few typed tests that a rule can make on a value.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::mem::discriminant;

use globset::{Glob, GlobMatcher};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Number, Value};
use sr_model::{Error, ErrorCode, Result};
use sr_schema::compare_numbers;

use crate::globs::malformed;
use crate::spelling;
use crate::truth::{Purpose, Truth};

/// A test on an argument or on a principal's attribute.
///
/// In a configuration file: `{equals: 7}`, `{one_of: [a, b]}`, `{glob: "*@example.com"}` or
/// `{range: {min: 0, max: 100}}`. Nothing is coerced: a value of another type than the condition
/// expects cannot be evaluated, which denies the call.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Condition(Test);

#[derive(Clone, Debug)]
enum Test {
    OneOf { choices: Vec<Value>, spellings: HashSet<String> },
    Glob(GlobMatcher),
    Range { min: Option<Number>, max: Option<Number> },
}

impl Condition {
    /// Holds for this value. Numbers compare by value, so `1` equals `1.0`.
    pub fn equals(value: impl Into<Value>) -> Self {
        Self::one_of([value])
    }

    /// Holds for any of these values.
    pub fn one_of(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let choices: Vec<_> = values.into_iter().map(Into::into).collect();
        let spellings = choices.iter().flat_map(spelling::of_choice).collect();
        Self(Test::OneOf { choices, spellings })
    }

    /// Holds for a string that matches `pattern`, in which `*` also matches `/`. A string with a
    /// `..` path segment cannot be evaluated, since it may name something outside the pattern.
    ///
    /// # Errors
    /// `invalid_config` when the pattern is malformed.
    pub fn glob(pattern: &str) -> Result<Self> {
        Ok(Self(Test::Glob(Glob::new(pattern).map_err(malformed)?.compile_matcher())))
    }

    /// Holds for a number between the bounds, both included.
    ///
    /// # Errors
    /// `invalid_config` when there is no bound, or `min` is above `max`.
    pub fn range(min: Option<Number>, max: Option<Number>) -> Result<Self> {
        let fault = match (&min, &max) {
            (None, None) => "a range needs `min`, `max` or both",
            (Some(min), Some(max)) if compare_numbers(min, max).is_gt() => {
                "a range's `min` is above its `max`"
            }
            _ => return Ok(Self(Test::Range { min, max })),
        };
        Err(Error::new(ErrorCode::InvalidConfig, fault))
    }

    /// Tests a value as it is written, or each item of a list.
    pub(crate) fn test(&self, value: &Value, purpose: Purpose) -> Truth {
        match (&self.0, value) {
            (_, Value::Array(items)) => purpose.fold(items.iter().map(|it| self.test(it, purpose))),
            (Test::OneOf { choices, .. }, _) => is_one_of(value, choices),
            (_, Value::Null) => Truth::No,
            (Test::Glob(glob), Value::String(text)) if !climbs(text) => glob.is_match(text).into(),
            (Test::Range { min, max }, Value::Number(number)) => {
                let passes = |bound: &Option<Number>, wrong_side: Ordering| {
                    bound.as_ref().is_none_or(|bound| compare_numbers(number, bound) != wrong_side)
                };
                (passes(min, Ordering::Less) && passes(max, Ordering::Greater)).into()
            }
            (Test::Glob(_) | Test::Range { .. }, _) => Truth::Unknown,
        }
    }

    /// Whether a server may read `value` as one of the values that the condition lists.
    pub(crate) fn lists_a_spelling_of(&self, value: &Value) -> bool {
        match &self.0 {
            Test::OneOf { spellings, .. } => {
                spelling::of_argument(value).iter().any(|spelling| spellings.contains(spelling))
            }
            Test::Glob(glob) => value.as_str().is_some_and(|text| {
                let trimmed = text.trim();
                trimmed.len() < text.len() && glob.is_match(trimmed)
            }),
            Test::Range { .. } => false,
        }
    }

    /// Whether it names each value that it holds for.
    pub(crate) fn is_list(&self) -> bool {
        matches!(self.0, Test::OneOf { .. })
    }

    /// The [effort](crate::truth::Effort) of testing one value.
    pub(crate) fn effort(&self, value: &Value) -> usize {
        let choices = if let Test::OneOf { choices, .. } = &self.0 { choices.len() } else { 0 };
        8 + choices / 8 + value.as_str().map_or(0, str::len) / 16
    }
}

fn is_one_of(value: &Value, choices: &[Value]) -> Truth {
    let equal = |choice: &Value| match (value, choice) {
        (Value::Number(left), Value::Number(right)) => compare_numbers(left, right).is_eq(),
        _ => value == choice,
    };
    // `"7"` and `7` are the same bytes in a URL, so neither may pass for "something else".
    let comparable = |choice: &Value| discriminant(choice) == discriminant(value);
    if choices.iter().any(equal) {
        Truth::Yes
    } else if value.is_null()
        || choices.iter().all(Value::is_null)
        || choices.iter().any(comparable)
    {
        Truth::No
    } else {
        Truth::Unknown
    }
}

/// Whether the text has a `..` segment. Servlet containers read `..;x` as one too.
fn climbs(text: &str) -> bool {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    decoded.split(['/', '\\']).any(|segment| segment == ".." || segment.starts_with("..;"))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Written {
    Equals(Value),
    OneOf(Vec<Value>),
    Glob(String),
    Range { min: Option<Number>, max: Option<Number> },
}

impl TryFrom<Written> for Condition {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let condition = match written {
            Written::Equals(Value::Array(_)) => {
                return Err("`equals` tests each item of a list; write `one_of`".into());
            }
            Written::Equals(value) => Ok(Self::equals(value)),
            Written::OneOf(values) => Ok(Self::one_of(values)),
            Written::Glob(pattern) => Self::glob(&pattern),
            Written::Range { min, max } => Self::range(min, max),
        };
        condition.map_err(|error| error.message().to_owned())
    }
}
