//! A path with wildcards: an operation's template, or an entry of a rule's `paths`.

use sr_model::{EndpointSpec, Error, ErrorCode, Location, Result};

use super::{bare_name, fill, keeps_slashes};
use crate::spelling::caseless;
use crate::truth::{Effort, Truth};

/// Any text inside one segment.
const VARIABLE: char = '\u{1}';
/// Any text, slashes included.
const SPAN: char = '\u{2}';
const WILDCARDS: [char; 2] = [VARIABLE, SPAN];

/// In lower case, and without a final slash.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    text: String,
    has_final_slash: bool,
    /// How many slashes a matching path has, unless a wildcard spans segments.
    slashes: Option<usize>,
}

impl Pattern {
    /// An operation's template, and the query that it has of its own.
    pub(crate) fn of_template(endpoint: &EndpointSpec) -> Option<(Self, &str)> {
        let template = &endpoint.http.as_ref()?.path;
        let (text, query) = fill(template, |variable| wildcard(endpoint, variable).into());
        Some((Self::new(&text), query))
    }

    /// An entry of `paths`, in which `*` is any text and `{name}` is a variable of any name.
    pub(crate) fn of_rule(written: &str) -> Result<Self> {
        let mut has_choices = false;
        let (text, _) = fill(written, |variable| {
            has_choices |= variable.contains(',');
            VARIABLE.into()
        });
        if has_choices || written.contains(['?', '#', '[']) || !written.starts_with(['/', '*']) {
            let message = format!(
                "`{written}` is no pattern of paths: one starts with `/` or `*`, \
                 and its only wildcards are `*` and `{{name}}`"
            );
            return Err(Error::new(ErrorCode::InvalidConfig, message));
        }
        let text = if written.starts_with('*') { text.trim_start_matches('/') } else { &text };
        Ok(Self::new(&text.replace('*', &SPAN.to_string())))
    }

    fn new(text: &str) -> Self {
        let slashes = (!text.contains(SPAN)).then(|| count_slashes(text.trim_end_matches('/')));
        Self {
            text: caseless(text.trim_end_matches('/')),
            has_final_slash: text.ends_with('/'),
            slashes,
        }
    }

    /// Whether a path in lower case fits.
    pub(crate) fn matches(&self, path: &str, effort: &Effort) -> Truth {
        glob(&self.text, path, true, effort)
    }

    /// [`Pattern::matches`], for one path against many patterns.
    pub(super) fn matches_counted(&self, path: &str, slashes: usize, effort: &Effort) -> Truth {
        match self.slashes {
            Some(own) if own != slashes => Truth::No,
            _ => self.matches(path, effort),
        }
    }

    /// Whether every path of `template` fits, whatever its variables hold.
    pub(super) fn includes(&self, template: &Self) -> bool {
        self.matches(&template.text, &Effort::new()) == Truth::Yes
    }

    /// Whether it names `template`: a variable stands for a variable here, and not for any text.
    pub(crate) fn names(&self, template: &Self) -> bool {
        let text = template.text.replace(SPAN, &VARIABLE.to_string());
        let fits = |text: &str| glob(&self.text, text, false, &Effort::new()) == Truth::Yes;
        fits(&text) || (template.has_final_slash && fits(&format!("{text}/")))
    }

    /// Whether some values could make a path of `template` fit. It errs towards yes.
    pub(crate) fn may_meet(&self, template: &Self) -> bool {
        let [own, other] =
            [self, template].map(|it| it.text.split(WILDCARDS).next().unwrap_or_default());
        template.text.contains(WILDCARDS) && (own.starts_with(other) || other.starts_with(own))
    }
}

/// A template with what its variables are declared to hold: a number, or `{name=users/*}`.
/// It tells apart operations whose templates are otherwise alike.
#[derive(Debug)]
pub(super) struct Narrowed(Pattern);

impl Narrowed {
    pub(super) fn new(endpoint: &EndpointSpec) -> Option<Self> {
        let (text, _) = fill(&endpoint.http.as_ref()?.path, |variable| {
            match variable.split_once('=').filter(|(name, _)| !name.contains(':')) {
                Some((_, shape)) => {
                    shape.replace("**", &SPAN.to_string()).replace('*', &VARIABLE.to_string())
                }
                None if is_numeric(endpoint, variable) => "0".to_owned(),
                None => wildcard(endpoint, variable).into(),
            }
        });
        Some(Self(Pattern::new(&text)))
    }

    /// Whether a path in lower case may fit, with any number in the place of another.
    pub(super) fn may_match(&self, path: &str, effort: &Effort) -> bool {
        glob(&zeroed(&self.0.text), &zeroed(path), true, effort) != Truth::No
    }

    /// Whether it takes some of the paths of `template`, and none besides.
    pub(super) fn is_within(&self, template: &Pattern) -> bool {
        template.includes(&self.0)
    }

    /// Whether it takes every path that `other` does.
    pub(super) fn includes(&self, other: &Self) -> bool {
        let several = format!("{VARIABLE}/{VARIABLE}");
        self.0.text == other.0.text
            || self.may_match(&other.0.text.replace(SPAN, &several), &Effort::new())
    }
}

fn wildcard(endpoint: &EndpointSpec, variable: &str) -> char {
    let spans = match variable.split_once(':') {
        Some((_, pattern)) => matches!(pattern.trim(), ".*" | ".+" | "path"),
        None => variable.contains(['+', '*']),
    };
    if spans || keeps_slashes(endpoint, variable) { SPAN } else { VARIABLE }
}

fn is_numeric(endpoint: &EndpointSpec, variable: &str) -> bool {
    let pattern = variable.split_once(':').unwrap_or_default().1.trim();
    let in_path = endpoint.parameters.iter().filter(|it| it.location == Location::Path);
    let mut named = in_path.filter(|it| it.wire_name == bare_name(variable));
    matches!(pattern, "[0-9]+" | r"\d+" | "int" | "long")
        || named.any(|it| it.schema.get("type").is_some_and(|kind| kind == "integer"))
}

/// `text` with one `0` for each run of digits.
fn zeroed(text: &str) -> String {
    let mut all: Vec<_> = text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    all.dedup_by(|next, last| (*next, *last) == ('0', '0'));
    all.into_iter().collect()
}

pub(super) fn count_slashes(path: &str) -> usize {
    path.bytes().filter(|&byte| byte == b'/').count()
}

/// The usual wildcard match: on a mismatch, the latest wildcard that can takes one more byte.
fn glob(pattern: &str, text: &str, has_variables: bool, effort: &Effort) -> Truth {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t) = (0, 0);
    let (mut variable, mut span) = (None, None);
    loop {
        match (pattern.get(p).copied(), text.get(t)) {
            (None, None) => return Truth::Yes,
            (Some(byte), _) if char::from(byte) == SPAN => (variable, span) = (None, Some((p, t))),
            (Some(byte), _) if has_variables && char::from(byte) == VARIABLE => {
                variable = Some((p, t))
            }
            (Some(byte), Some(other)) if byte == *other => t += 1,
            _ if !effort.spend(1) => return Truth::Unknown,
            _ => match (variable, span) {
                (Some((at, end)), _) if text.get(end).is_some_and(|&byte| byte != b'/') => {
                    (p, t) = (at, end + 1);
                    continue;
                }
                (_, Some((at, end))) if end < text.len() => {
                    (p, t) = (at, end + 1);
                    continue;
                }
                _ => return Truth::No,
            },
        }
        p += 1;
    }
}
