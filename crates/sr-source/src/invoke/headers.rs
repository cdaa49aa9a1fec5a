//! The reply headers that a caller may see.

use sr_model::wire::is_reserved_header;
use sr_transport::HeaderMap;

const MAX_HEADERS: usize = 32;
const MAX_VALUE_BYTES: usize = 8 << 10;

/// `Location`, `ETag`, the paging headers and the `declared` ones, by lower-case name, with
/// repeated ones joined. A cookie is never among them, whatever a document declares.
pub(crate) fn shown(
    headers: &HeaderMap,
    declared: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (String, String)> {
    let joined = |name: &str| {
        let values = headers.get_all(name).iter().map(|v| String::from_utf8_lossy(v.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    let is_declared =
        |name| declared(name) && !is_reserved_header(name) && !name.contains("cookie");
    let mut names: Vec<_> = headers.keys().map(|name| name.as_str()).collect();
    names.retain(|&name| is_essential(name) || is_paging(name) || is_declared(name));
    // The bound must not cost the headers that matter most.
    names.sort_by_key(|name| !is_essential(name));
    names
        .into_iter()
        .map(move |name| (name.to_owned(), joined(name)))
        .filter(|(_, value)| value.len() <= MAX_VALUE_BYTES)
        .take(MAX_HEADERS)
}

fn is_essential(name: &str) -> bool {
    matches!(name, "location" | "etag" | "link")
}

fn is_paging(name: &str) -> bool {
    let is_about_sessions =
        || ["cookie", "auth", "csrf", "session"].iter().any(|w| name.contains(w));
    matches!(name, "content-range" | "x-count" | "x-has-more" | "x-limit" | "x-result-count")
        || (name.as_bytes().split(|byte| matches!(byte, b'-' | b'_')).any(is_paging_word)
            && !is_about_sessions())
}

/// As in `X-Total-Count` or `X-Next-Page`.
fn is_paging_word(word: &[u8]) -> bool {
    matches!(
        word,
        b"continuation"
            | b"cursor"
            | b"hasmore"
            | b"next"
            | b"offset"
            | b"page"
            | b"pages"
            | b"pagination"
            | b"paging"
            | b"perpage"
            | b"prev"
            | b"total"
            | b"totalcount"
            | b"totalpages"
    )
}
