//! The ways in which a server may spell a secret when it echoes it.

use std::fmt::Write;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use percent_encoding::percent_decode_str;

/// Shorter values occur in ordinary data too often to be masked.
const MIN_SECRET_CHARS: usize = 8;

/// The texts that give `secret` away: itself, its parts, and their base64 forms.
pub(crate) fn revealing_texts(secret: &str) -> Vec<String> {
    let secret = secret.trim();
    let mut texts = vec![secret.to_owned(), percent_decode_str(secret).decode_utf8_lossy().into()];
    if let Some((scheme, token)) = secret.split_once(' ') {
        texts.push(token.trim().to_owned());
        if scheme.eq_ignore_ascii_case("basic") {
            texts.extend(basic_secret(token.trim()));
        }
    }
    // Cookies and parameterised schemes: `a=1; b="2"`, `Token token=3, realm=4`.
    let values = secret.split([';', ',']).filter_map(|pair| pair.split_once('='));
    texts.extend(values.map(|(_, value)| value.trim().trim_matches('"').to_owned()));
    texts.retain(|text| text.chars().count() >= MIN_SECRET_CHARS);
    let encoded: Vec<_> = texts.iter().map(|text| BASE64_STANDARD_NO_PAD.encode(text)).collect();
    texts.extend(encoded);
    texts
}

/// The password, or the user name where that carries the key and the password is a filler.
fn basic_secret(token: &str) -> Option<String> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(token).ok()?).ok()?;
    let (user, password) = pair.split_once(':')?;
    Some(if password.chars().count() < MIN_SECRET_CHARS { user } else { password }.to_owned())
}

/// `text` with `gap` zeros between its bytes, as ASCII looks in a wide encoding of either order.
pub(crate) fn wide(text: &str, gap: usize) -> Vec<u8> {
    text.as_bytes().chunks(1).collect::<Vec<_>>().join(&*vec![0; gap])
}

/// A pattern for `text` in which each character may be plain, JSON-escaped or percent-encoded,
/// once or twice over, or an HTML entity. Encoders disagree on which characters they escape.
pub(crate) fn pattern(text: &str) -> String {
    text.chars().map(|character| format!("(?:{})", spellings(character).join("|"))).collect()
}

fn spellings(character: char) -> Vec<String> {
    let (mut percent, mut unicode) = (String::new(), String::new());
    for byte in character.encode_utf8(&mut [0; 4]).bytes() {
        let _ = write!(percent, "%(?:25)?(?i-u:{byte:02x})");
    }
    for unit in character.encode_utf16(&mut [0; 2]) {
        // Spelled out: after a repeat, `regex` finds no prefix to scan for, and is five times slower.
        let _ = write!(unicode, r"(?:\\u|\\\\u)(?i-u:{unit:04x})");
    }
    let plain = regex::escape(character.encode_utf8(&mut [0; 4]));
    let short = match character {
        '"' | '/' | '\\' => Some(format!(r"\\{{1,3}}{plain}")),
        '\n' => Some(r"\\{1,2}n".to_owned()),
        '\r' => Some(r"\\{1,2}r".to_owned()),
        '\t' => Some(r"\\{1,2}t".to_owned()),
        ' ' => Some(r"\+".to_owned()),
        '+' => Some(" ".to_owned()),
        _ => None,
    };
    let entity = (!character.is_ascii_alphanumeric()).then(|| "&#?[0-9A-Za-z]{2,6};".to_owned());
    [percent, unicode].into_iter().chain(short).chain(entity).chain([plain]).collect()
}
