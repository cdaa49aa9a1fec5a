//! Undoes `Content-Encoding` without ever producing more than the bound.

use std::io::Read;

use brotli_decompressor::{BrotliDecoderParameter, Decompressor};
use bytes::Bytes;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http::HeaderMap;
use http::header::CONTENT_ENCODING;

/// The codings that [`decode`] understands, as an `Accept-Encoding` value.
pub(crate) const ACCEPTED: &str = "gzip, deflate, br";

/// Each layer may cost a whole bound's worth of work.
const MAX_LAYERS: usize = 2;

pub(crate) enum Undecodable {
    TooLarge,
    Malformed(String),
}

/// The codings of a reply, in the order in which they were applied.
pub(crate) fn codings(headers: &HeaderMap) -> Vec<String> {
    let lists = headers.get_all(CONTENT_ENCODING).iter();
    lists
        .flat_map(|list| list.as_bytes().split(|&byte| byte == b','))
        .map(|coding| String::from_utf8_lossy(coding).trim().to_ascii_lowercase())
        .filter(|coding| !coding.is_empty() && coding != "identity")
        .collect()
}

pub(crate) fn decode(headers: &HeaderMap, body: Bytes, max: u64) -> Result<Bytes, Undecodable> {
    // Replies to HEAD, 204 and 304 name the coding of a body that they do not carry.
    if body.is_empty() {
        return Ok(body);
    }
    let codings = codings(headers);
    if codings.len() > MAX_LAYERS {
        return Err(Undecodable::Malformed(format!("it has {} content codings", codings.len())));
    }
    codings.iter().rev().try_fold(body, |body, coding| decode_layer(coding, &body, max))
}

fn decode_layer(coding: &str, body: &[u8], max: u64) -> Result<Bytes, Undecodable> {
    let reader: Box<dyn Read> = match coding {
        "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(body)),
        "deflate" if has_zlib_header(body) => Box::new(ZlibDecoder::new(body)),
        // RFC 9110, 8.4.1.2: some servers leave the zlib wrapper out.
        "deflate" => Box::new(DeflateDecoder::new(body)),
        "br" => {
            let mut reader = Decompressor::new(body, 1 << 13);
            // The non-standard large window lets a few bytes claim a gigabyte.
            reader.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
            Box::new(reader)
        }
        _ => return Err(Undecodable::Malformed(format!("its coding is none of {ACCEPTED}"))),
    };
    let mut decoded = Vec::with_capacity(expected_size(coding, body).min(max) as usize);
    match reader.take(max.saturating_add(1)).read_to_end(&mut decoded) {
        Ok(size) if size as u64 > max => Err(Undecodable::TooLarge),
        Ok(_) => Ok(decoded.into()),
        Err(error) => Err(Undecodable::Malformed(format!("it is not valid {coding}: {error}"))),
    }
}

/// RFC 1952, 2.3.1: gzip ends with the decoded size. It is only a claim, so it is held to a ratio.
fn expected_size(coding: &str, body: &[u8]) -> u64 {
    let claimed = body.last_chunk().filter(|_| coding.ends_with("gzip"));
    claimed.map_or(0, |size| u64::from(u32::from_le_bytes(*size)).min(body.len() as u64 * 64))
}

/// RFC 1950, 2.2: method 8, and the first two bytes are a multiple of 31.
fn has_zlib_header(body: &[u8]) -> bool {
    matches!(*body, [method, flags, ..]
        if method & 0x0f == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31))
}
