//! JSON strings.

use std::borrow::Cow;

/// The first quote, backslash or control character from `at` on, or the end.
#[inline(always)]
pub(super) fn next_special(bytes: &[u8], mut at: usize) -> usize {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    // Eight bytes at a time. A subtraction sets the top bit of a byte that was too small for it.
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| (word ^ (EACH * u64::from(byte))).wrapping_sub(EACH);
        let control = word.wrapping_sub(EACH * 0x20);
        let found = (control | equal(b'"') | equal(b'\\')) & !word & (EACH * 0x80);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|byte| !matches!(byte, ..0x20 | b'"' | b'\\')) {
        at += 1;
    }
    at
}

/// Where the well-formed string that opens at `start` has ended.
#[inline(always)]
pub(super) fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut at = next_special(bytes, start + 1);
    while bytes.get(at) == Some(&b'\\') {
        at = next_special(bytes, at + 2);
    }
    at + 1
}

/// What the well-formed string that opens at `start` spells.
pub(crate) fn string_at(text: &str, start: usize) -> Cow<'_, str> {
    decode(text.get(start + 1..end_of_string(text.as_bytes(), start) - 1).unwrap_or_default())
}

/// What the inside of a well-formed string spells. An unpaired surrogate becomes U+FFFD.
pub(super) fn decode(inside: &str) -> Cow<'_, str> {
    if !inside.contains('\\') {
        return inside.into();
    }
    let (mut decoded, mut rest) = (String::with_capacity(inside.len()), inside);
    while let Some((plain, escape)) = rest.split_once('\\') {
        decoded.push_str(plain);
        let (letter, after) = escape.split_at_checked(1).unwrap_or_default();
        if letter == "u" {
            rest = rest.split_at(plain.len()).1;
            let units = std::iter::from_fn(|| {
                let (digits, after) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
                rest = after;
                u16::from_str_radix(digits, 16).ok()
            });
            let lossy = |unit: Result<char, _>| unit.unwrap_or(char::REPLACEMENT_CHARACTER);
            decoded.extend(char::decode_utf16(units).map(lossy));
            continue;
        }
        rest = after;
        decoded.push_str(match letter {
            "b" => "\u{8}",
            "f" => "\u{c}",
            "n" => "\n",
            "r" => "\r",
            "t" => "\t",
            itself => itself,
        });
    }
    decoded.push_str(rest);
    decoded.into()
}

/// The one way in which a [`JsonText`](crate::JsonText) spells `text`, with its quotes.
pub(crate) fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}
