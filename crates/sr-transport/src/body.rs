//! From the bytes that arrived to a body that is decompressed and masked.

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue};
use mime::Mime;

use crate::Masker;
use crate::decode::{self, Undecodable};

/// Work on more bytes than this would hold up the other calls of an async worker.
const INLINE_BYTES: usize = 256 << 10;
/// A longer compressed body nearly always decompresses to more than [`INLINE_BYTES`].
const INLINE_COMPRESSED_BYTES: usize = 32 << 10;

/// A body that needs neither decompressing nor masking is not copied.
pub(crate) async fn finish(
    mut headers: HeaderMap,
    body: Bytes,
    masker: Masker,
    max_bytes: usize,
) -> Result<(HeaderMap, Bytes), Undecodable> {
    let is_compressed = !decode::codings(&headers).is_empty();
    let is_light = match is_compressed {
        true => body.len() <= INLINE_COMPRESSED_BYTES,
        false => body.len() <= INLINE_BYTES || masker.is_empty(),
    };
    if is_light {
        match unpack(&mut headers, body.clone(), &masker, max_bytes.min(INLINE_BYTES)) {
            Err(Undecodable::TooLarge) if max_bytes > INLINE_BYTES => {}
            done => return done.map(|body| (headers, body)),
        }
    }
    let work = move || unpack(&mut headers, body, &masker, max_bytes).map(|body| (headers, body));
    let cut_short = |_| Err(Undecodable::Malformed("the work was cut short".to_owned()));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(cut_short)
}

fn unpack(
    headers: &mut HeaderMap,
    body: Bytes,
    masker: &Masker,
    max_bytes: usize,
) -> Result<Bytes, Undecodable> {
    Ok(mask(headers, decode::decode(headers, body, max_bytes as u64)?, masker))
}

/// Text in another character set that holds a secret becomes masked UTF-8, and is labelled so.
pub(crate) fn mask(headers: &mut HeaderMap, body: Bytes, masker: &Masker) -> Bytes {
    if masker.is_empty() {
        return body;
    }
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media = || content_type?.parse::<Mime>().ok();
    let labelled = content_type
        .filter(|it| it.contains(';'))
        .and_then(|_| Encoding::for_label(media()?.get_param(mime::CHARSET)?.as_str().as_bytes()));
    let encoding = Encoding::for_bom(&body).map(|(encoding, _)| encoding).or(labelled);
    if let Some(encoding) = encoding.filter(|&encoding| encoding != UTF_8)
        && let (text, ..) = encoding.decode(&body)
        && masker.occurs_in(text.as_bytes())
    {
        let label = media().map(|media| format!("{}; charset=utf-8", media.essence_str()));
        match label.and_then(|label| HeaderValue::try_from(label).ok()) {
            Some(label) => headers.insert(CONTENT_TYPE, label),
            None => headers.remove(CONTENT_TYPE),
        };
        return masker.body(text.into_owned().into());
    }
    masker.body(body)
}
