//! The reply headers that a caller needs in order to ask for the next page.

use sr_transport::HeaderMap;

const MAX_HEADERS: usize = 16;
const MAX_VALUE_BYTES: usize = 8 << 10;

/// Words that mark a header as being about paging, as in `X-Total-Count` or `X-Next-Page`.
const WORDS: &[&str] = &[
    "continuation",
    "cursor",
    "hasmore",
    "next",
    "offset",
    "page",
    "pages",
    "pagination",
    "paging",
    "perpage",
    "prev",
    "total",
    "totalcount",
    "totalpages",
];
const NAMES: &[&str] =
    &["link", "content-range", "x-count", "x-has-more", "x-limit", "x-result-count"];

/// The paging headers of a reply by lower-case name, repeated ones joined. Never a cookie.
pub(crate) fn paging_headers(headers: &HeaderMap) -> impl Iterator<Item = (String, String)> {
    let joined = |name| {
        let values = headers.get_all(name).iter().map(|v| String::from_utf8_lossy(v.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    let names = headers.keys().filter(|name| is_paging(name.as_str()));
    names
        .map(move |name| (name.to_string(), joined(name)))
        .filter(|(_, value)| value.len() <= MAX_VALUE_BYTES)
        .take(MAX_HEADERS)
}

fn is_paging(name: &str) -> bool {
    let is_about_sessions =
        || ["cookie", "auth", "csrf", "session"].iter().any(|w| name.contains(w));
    NAMES.contains(&name)
        || (name.split(['-', '_']).any(|word| WORDS.contains(&word)) && !is_about_sessions())
}
