//! `multipart/form-data` (RFC 7578).

use sr_model::Result;

use super::body::Encoded;
use super::guard::Guard;
use super::pairs::{self, Content, Pair};
use super::{Argument, body, style};

pub(super) fn encode<'a>(
    media_type: &str,
    fields: &[&Argument<'a>],
    guard: &mut Guard<'a>,
) -> Result<Encoded> {
    let (mut parts, mut part_names) = (Vec::new(), Vec::new());
    for field in fields {
        for pair in pairs::checked(field, false, guard)? {
            part_names.push(pair.key.clone());
            parts.push(part(field, pair)?);
        }
    }
    let boundary = boundary(&parts);
    let mut bytes = Vec::new();
    for part in parts {
        bytes.extend(format!("--{boundary}\r\n").into_bytes());
        bytes.extend(part);
        bytes.extend(b"\r\n");
    }
    bytes.extend(format!("--{boundary}--\r\n").into_bytes());
    Ok(Encoded { media_type: format!("{media_type}; boundary={boundary}"), bytes, part_names })
}

/// A hash of the parts: none can hold it, and a dry run shows the very bytes that a call sends.
fn boundary(parts: &[Vec<u8>]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part);
    }
    format!("{:.40}", hasher.finalize().to_hex().as_str())
}

fn part(of: &Argument<'_>, Pair { key, content }: Pair) -> Result<Vec<u8>> {
    // Servers disagree on how these are escaped in a name, and unescaped they would end the header.
    let ends_header = |c: char| c.is_control() || matches!(c, '"' | '\\');
    if key.contains(ends_header) {
        return Err(of.invalid("would name a part with a quote, backslash or control character"));
    }
    let (headers, bytes) = match content {
        Content::Text(text) => (String::new(), text.into_bytes()),
        Content::Joined(items, style) => {
            (String::new(), style::join(of, &items, style::delimiter(style))?.into_bytes())
        }
        Content::Typed(text, media_type) => {
            (format!("\r\nContent-Type: {media_type}"), body::in_charset(text, &media_type)?)
        }
        // Servers take a part for a file only if it has a file name.
        Content::Bytes(bytes, media_type, name) => {
            let name = name.as_ref().unwrap_or(&key).replace(|c| ends_header(c) || c == '/', "_");
            (format!("; filename=\"{name}\"\r\nContent-Type: {media_type}"), bytes)
        }
    };
    let mut part =
        format!("Content-Disposition: form-data; name=\"{key}\"{headers}\r\n\r\n").into_bytes();
    part.extend(bytes);
    Ok(part)
}
