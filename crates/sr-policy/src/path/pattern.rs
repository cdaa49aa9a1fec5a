//! A path with wildcards: an operation's template, or an entry of a rule's `paths`.

use sr_model::{EndpointSpec, Error, ErrorCode, Result};

use super::{bare_name, fill};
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
        let (text, query) = fill(&endpoint.http.as_ref()?.path, |variable| {
            let spans = match variable.split_once(':') {
                Some((_, pattern)) => matches!(pattern.trim(), ".*" | ".+" | "path"),
                None => variable.contains(['+', '*']),
            };
            let is_marked = endpoint.spanning_variables.iter().any(|it| it == bare_name(variable));
            if spans || is_marked { SPAN } else { VARIABLE }.into()
        });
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
