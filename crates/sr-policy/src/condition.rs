//! The few typed tests that a rule can make on a value.

use std::cmp::Ordering;
use std::mem::discriminant;

use globset::{Glob, GlobMatcher};
use serde::Deserialize;
use serde_json::{Map, Number, Value};
use sr_model::{Endpoint, Error, ErrorCode, Location, Result};
use sr_schema::compare_numbers;

use crate::globs::malformed;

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
    OneOf(Vec<Value>),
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
        Self(Test::OneOf(values.into_iter().map(Into::into).collect()))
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

    /// Tests a value, or each item of a list.
    pub(crate) fn test(&self, value: &Value, over: Over) -> Truth {
        match (&self.0, value) {
            (_, Value::Array(items)) => over.fold(items.iter().map(|item| self.test(item, over))),
            (Test::OneOf(choices), _) => is_one_of(value, choices),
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

    /// Tests what the dotted `path` names among `members`. A name may itself hold dots, so every
    /// reading of the path counts.
    pub(crate) fn test_path(&self, members: &Map<String, Value>, path: &str, over: Over) -> Truth {
        let whole = members.get(path).map(|value| self.test(value, over));
        let nested = path.match_indices('.').filter_map(|(dot, _)| {
            let (name, rest) = (path.get(..dot)?, path.get(dot + 1..)?);
            let parent = members.get(name.strip_suffix("[]").unwrap_or(name))?;
            Some(self.test_inside(parent, rest, over))
        });
        over.fold(whole.into_iter().chain(nested))
    }

    /// Tests whatever an upstream would know as `path`, since what restricts must not depend on
    /// whether a name was prefixed or a body flattened.
    pub(crate) fn test_namesakes(
        &self,
        endpoint: &Endpoint,
        arguments: &Map<String, Value>,
        path: &str,
    ) -> Truth {
        let mut answers = vec![self.test_path(arguments, path, Over::Any)];
        for parameter in &endpoint.parameters {
            let Some(value) = arguments.get(&parameter.name) else { continue };
            let in_body =
                path.strip_prefix("body.").filter(|_| parameter.location == Location::BodyField);
            let renamed = [path].into_iter().chain(in_body).filter_map(|path| {
                let rest = path.strip_prefix(&parameter.wire_name)?;
                (rest.is_empty() || rest.starts_with(['.', '[']))
                    .then(|| parameter.name.clone() + rest)
            });
            answers.extend(renamed.map(|path| self.test_path(arguments, &path, Over::Any)));
            if matches!(
                parameter.location,
                Location::Body | Location::Query | Location::QueryString
            ) {
                let records = value.as_array().into_iter().flatten().chain([value]);
                let records = records.filter_map(Value::as_object);
                answers.extend(records.map(|members| self.test_path(members, path, Over::Any)));
            }
        }
        Over::Any.fold(answers.into_iter())
    }

    fn test_inside(&self, parent: &Value, path: &str, over: Over) -> Truth {
        match parent {
            Value::Object(members) => self.test_path(members, path, over),
            Value::Array(items) => {
                over.fold(items.iter().map(|item| self.test_inside(item, path, over)))
            }
            Value::Null => Truth::No,
            Value::Bool(_) | Value::Number(_) | Value::String(_) => Truth::Unknown,
        }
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

fn climbs(text: &str) -> bool {
    text.split(['/', '\\']).any(|segment| segment == "..")
}

/// The answer of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    No,
    /// The test cannot be evaluated.
    Unknown,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

/// How a test extends to a list: what grants must hold for every item, what restricts for any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Over {
    Every,
    Any,
}

impl Over {
    /// Nothing at all satisfies no test.
    fn fold(self, answers: impl Iterator<Item = Truth>) -> Truth {
        let folded = answers.reduce(|left, right| match (left, right, self) {
            (Truth::Unknown, _, _) | (_, Truth::Unknown, _) => Truth::Unknown,
            (_, _, Self::Every) => left.min(right),
            (_, _, Self::Any) => left.max(right),
        });
        folded.unwrap_or(Truth::No)
    }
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
