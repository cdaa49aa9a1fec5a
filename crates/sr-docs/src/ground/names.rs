//! The names that a parameter or a field may have, and what it is to mention one.

use std::sync::LazyLock;

use regex::Regex;
use sr_model::wire::{canonical_header, is_reserved_header};

use crate::{Place, pattern};

const MAX_NAME_BYTES: usize = 100;
const MAX_FIELD_DEPTH: usize = 8;

static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[$@]?[\pL\pN_][\pL\pN_-]*$"));
/// A query's names may also look like `page.size`, `filter[status]` or `ids[]`.
static QUERY_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\$?[\pL\pN_][\pL\pN_.-]*(\[[\pL\pN_-]*\])*$"));
static HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Za-z][A-Za-z0-9_-]*$"));

/// A credential's name, in lower case and without separators.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
          (secret|password|passwd|passphrase|authorization|credentials?|cookie|jwt|bearer)$
        | (api|access|app|application|auth|client|consumer|license|private|secret|subscription)key$
        | (api|access|app|auth|bot|csrf|id|private|refresh|security|session|user|xsrf)token$
        | ^x?(token|auth|sig|signature|session)$",
    )
});

pub(super) fn is_parameter(name: &str, place: Place) -> bool {
    let form = match place {
        Place::Path | Place::Body => &KEY,
        Place::Query => &QUERY_KEY,
        Place::Header => &HEADER,
    };
    name.len() <= MAX_NAME_BYTES && form.is_match(name)
}

/// The keys on the way to a field, if its id is well formed.
pub(super) fn keys_of_field(id: &str) -> Option<Vec<&str>> {
    let keys: Vec<_> = id.split('.').map(|key| key.strip_suffix("[]").unwrap_or(key)).collect();
    let is_well_formed = id.len() <= MAX_NAME_BYTES
        && keys.len() <= MAX_FIELD_DEPTH
        && keys.iter().all(|key| KEY.is_match(key));
    is_well_formed.then_some(keys)
}

/// Whether a parameter would carry a credential or steer the request. A page declares no security
/// scheme, so this goes by the name.
pub(super) fn is_credential(name: &str, place: Place) -> bool {
    let is_by_place = match place {
        Place::Header => {
            let name = canonical_header(name);
            is_reserved_header(&name)
                || ["accept", "content-type", "key"].contains(&&*name)
                || (name.ends_with("-key") && !name.ends_with("idempotency-key"))
                || name.ends_with("-token")
        }
        Place::Query => ["_method", "key"].contains(&&*name.to_lowercase()),
        Place::Body => name.eq_ignore_ascii_case("_method"),
        Place::Path => false,
    };
    let letters = |part: &str| part.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    // Servers read `token[]` as `token`.
    let mut readings = name.split('[').take(1).chain([name]);
    is_by_place || readings.any(|part| CREDENTIAL.is_match(&letters(part)))
}

/// Whether `name` stands in `passage` as a word of its own. Korean and Chinese set no space after
/// a name, so only letters of scripts that have case continue a word.
pub(super) fn is_mentioned(passage: &str, name: &str) -> bool {
    let continues =
        |c: char| c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit() || c == '_';
    let runs_on = |next: [Option<char>; 2]| match next {
        [Some('-'), further] => further.is_some_and(continues),
        [adjacent, _] => adjacent.is_some_and(continues),
    };
    passage.match_indices(name).any(|(at, _)| {
        let (before, rest) = passage.split_at(at);
        let (mut before, mut after) = (before.chars().rev(), rest.split_at(name.len()).1.chars());
        !runs_on([before.next(), before.next()]) && !runs_on([after.next(), after.next()])
    })
}
