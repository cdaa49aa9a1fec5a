//! When a server may read two names as one. Pins, conditions, credentials and encoders all ask here.
//!
//! | what is ignored | because |
//! | --- | --- |
//! | letter case, in any script, and Unicode compatibility forms | headers, ASP.NET, and Go's JSON decoder, which reads `ſ` as `s` |
//! | `_`, `-`, `.` and spaces inside a name | CGI, PHP, and protobuf's `tenantId` for `tenant_id` |
//! | white space around a name, a final `[]`, all after a NUL, and percent-encoding | PHP and some multipart parsers |
//!
//! A separator at either end counts, so `_id` is not `id`.
//!
//! ```
//! use sr_model::names::{Key, same};
//!
//! assert!(same("X-Tenant-Id", "x_tenant_ID") && !same("_method", "method"));
//! assert!(Key::new("Tenant[0]").sets(&Key::new("tenant")));
//! ```

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];
const STEP_MARKS: [char; 3] = ['[', ']', '.'];

/// Ends each step of a [`Key`]. Folding leaves none in a name.
const END: char = '\0';

/// Whether a server may read both as the same name.
pub fn same(left: &str, right: &str) -> bool {
    let initial = |name: &str| name.bytes().next().filter(u8::is_ascii_alphanumeric);
    match (initial(left), initial(right)) {
        (Some(left), Some(right)) if !left.eq_ignore_ascii_case(&right) => false,
        _ => left == right || folded(&plain(left)).eq(folded(&plain(right))),
    }
}

/// Whether a server may file `key` under `name`, or as a member of it. See [`Key::sets`].
pub fn sets(key: &str, name: &str) -> bool {
    same(key, name) || (is_path(key) && Key::new(key).sets(&Key::new(name)))
}

/// The steps of a name such as `lines[0].sku`, without the empty ones.
pub fn steps(name: &str) -> Vec<String> {
    let name = plain(name);
    name.split(STEP_MARKS).filter(|step| !step.trim().is_empty()).map(str::to_owned).collect()
}

/// The steps of `path` that are left once a member called `key` has been entered, if it is on that
/// path. One key can be several steps, as `user[role]` is, and an index in it is no step.
pub fn enter<'a>(path: &'a [String], key: &str) -> Option<&'a [String]> {
    let (first, rest) = path.split_first()?;
    if same(key, first) {
        return Some(rest);
    }
    if !is_path(key) {
        return None;
    }
    let rest = steps(key).iter().try_fold(path, |path, step| match path.split_first() {
        Some((next, rest)) if same(step, next) => Some(rest),
        _ => step.bytes().all(|byte| byte.is_ascii_digit()).then_some(path),
    })?;
    (rest.len() < path.len()).then_some(rest)
}

/// The name of a pair in a query or a form, which a server may read as a path: `a[b]` or `a.b`.
#[derive(Clone, Debug)]
pub struct Key {
    /// As PHP reads it: a dot, or a bracket that never closes, is a separator inside a step.
    by_brackets: String,
    /// As Spring and gRPC gateways read it: a dot starts a step too.
    by_dots: String,
}

impl Key {
    /// Reads a name that is no longer percent-encoded.
    pub fn new(name: &str) -> Self {
        let name = plain(name);
        let by_brackets = match name.contains(']') {
            true => path(name.split(['[', ']'])),
            false => path([name.replace('[', "_").as_str()].into_iter()),
        };
        Self { by_brackets, by_dots: path(name.split(STEP_MARKS)) }
    }

    /// A form that is equal for keys whose steps are all the [`same`], for use in a map.
    pub fn into_folded(self) -> String {
        self.by_brackets
    }

    /// Whether it names nothing.
    pub fn is_blank(&self) -> bool {
        self.by_dots.is_empty()
    }

    /// Whether a server may file it under `name`, or as a member of that.
    pub fn sets(&self, name: &Self) -> bool {
        !name.is_blank()
            && (self.by_brackets.starts_with(&name.by_brackets)
                || self.by_dots.starts_with(&name.by_dots))
    }

    /// Whether either [`sets`](Self::sets) the other, so that one may overwrite the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.sets(other) || other.sets(self)
    }
}

fn path<'a>(steps: impl Iterator<Item = &'a str>) -> String {
    let steps = steps.filter(|step| !step.trim().is_empty());
    steps.flat_map(|step| folded(step).chain([END])).collect()
}

fn is_path(name: &str) -> bool {
    plain(name).contains(STEP_MARKS)
}

/// The name without its disguises: percent-encoding, compatibility forms, and all after a NUL.
fn plain(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii() && byte != b'%' && byte != 0) {
        return name.into();
    }
    let decoded = percent_decode_str(name).decode_utf8_lossy();
    // Upper case first, so that `ı` becomes `i`. `İ` leaves a combining dot behind.
    let letters = decoded.nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    letters.take_while(|&c| c != END).filter(|&c| c != '\u{307}').collect()
}

/// The one form of all [`plain`] names that are the same.
fn folded(name: &str) -> impl Iterator<Item = char> {
    let name = name.trim().trim_end_matches("[]");
    let leading = name.len() - name.trim_start_matches(SEPARATORS).len();
    let end = name.trim_end_matches(SEPARATORS).len();
    name.char_indices().filter_map(move |(at, c)| match SEPARATORS.contains(&c) {
        true => (at < leading || at >= end).then_some('_'),
        false => Some(c.to_ascii_lowercase()),
    })
}
