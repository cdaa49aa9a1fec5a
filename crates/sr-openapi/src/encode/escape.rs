//! Percent-encoding: which characters stay as they are in each place.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// All but RFC 3986's unreserved characters.
pub(super) const STRICT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `allowReserved` in a path. The value still stays in its segment and its place in a list.
pub(super) const RESERVED_IN_PATH: &AsciiSet = &without(STRICT, b":@!$'()*+");

/// `allowReserved` in a query. `&`, `=` and `#` would end the value, `+` and `%` would change it,
/// and brackets are not allowed there.
pub(super) const RESERVED_IN_QUERY: &AsciiSet = &without(STRICT, b":@!$'()*/?,;");

/// The same for one item of a list, which a comma would end.
pub(super) const RESERVED_IN_ITEM: &AsciiSet = &RESERVED_IN_QUERY.add(b',');

/// What a document's own path and query cannot hold.
const ILLEGAL: &AsciiSet = &without(RESERVED_IN_QUERY, b"&=+");

const fn without(set: &AsciiSet, bytes: &[u8]) -> AsciiSet {
    match bytes {
        [first, rest @ ..] => without(set, rest).remove(*first),
        [] => set.union(AsciiSet::EMPTY),
    }
}

pub(super) fn escape(text: &str, set: &'static AsciiSet) -> String {
    utf8_percent_encode(text, set).collect()
}

/// A template's own text. Escapes that its author wrote are kept.
pub(super) fn literal(text: &str) -> String {
    let mut chunks = text.split('%');
    let mut written = escape(chunks.next().unwrap_or_default(), ILLEGAL);
    for chunk in chunks {
        let is_escape = chunk.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        written.push_str(if is_escape { "%" } else { "%25" });
        written.extend(utf8_percent_encode(chunk, ILLEGAL));
    }
    written
}
