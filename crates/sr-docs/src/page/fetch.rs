//! Reads a page from the web or from a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use regex::Regex;
use sr_http::{Context, Detect, Source, SourceSettings};
use sr_model::wire::{Bytes, essence};
use sr_model::{Error, ErrorCode, Outcome, Result, Url};
use sr_transport::header::{ACCEPT, CONTENT_TYPE};
use sr_transport::{Credentials, HeaderValue, Redirects, Request};

use super::Page;
use crate::pattern;

const PAGE_TYPES: &str = "text/html, text/markdown;q=0.9, text/plain;q=0.8, */*;q=0.1";
/// How far into a page its `<meta charset>` is looked for.
const HEAD_BYTES: usize = 1024;

static CHARSET: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i-u)charset\s*=\s*["']?([\w-]+)"#));

impl Page {
    /// Reads the `url` or `file` of `settings` as a source's document is read: under its address
    /// policy and limits, with its schema headers, and following redirects on one origin only.
    ///
    /// # Errors
    /// Those of the request and of [`Page::from_html`], and `invalid_document` for binary data.
    pub async fn fetch(settings: &SourceSettings) -> Result<Self> {
        let source = Source::new(settings.clone(), Detect::new(Vec::new()));
        let cx = source.context()?;
        let (name, read) = match (&settings.url, &settings.file) {
            (Some(url), _) => (cx.masker().text(&url.to_string()).into_owned(), get(cx, url).await),
            (None, Some(path)) => (path.display().to_string(), open(cx, path)),
            (None, None) => {
                return Err(Error::new(ErrorCode::InvalidConfig, "a page needs `url` or `file`"));
            }
        };
        let (media_type, bytes) =
            read.map_err(|error| error.context(&name).with_outcome(Outcome::NotSent))?;
        let parsed = tokio::task::spawn_blocking(move || parse(&name, &media_type, &bytes)).await;
        parsed.map_err(|cause| Error::new(ErrorCode::InvalidDocument, cause.to_string()))?
    }
}

async fn get(cx: &Context, url: &Url) -> Result<(String, Bytes)> {
    let credentials = Credentials::for_documents(&cx.settings().schema_headers)?;
    let credentials = credentials.masking(&cx.masker());
    let request = Request::get(url)
        .header(ACCEPT, HeaderValue::from_static(PAGE_TYPES))
        .credentials(&credentials)
        .redirects(Redirects::SameOrigin(cx.limits().max_redirects))
        .timeout(cx.timeout())
        .max_bytes(cx.limits().max_document_bytes);
    let reply = cx.client().send(request).await.map_err(|error| match error.code() {
        ErrorCode::ResponseTooLarge => too_many_bytes(cx),
        _ => error,
    });
    let reply = reply?.success()?;
    Ok((reply.header(CONTENT_TYPE).unwrap_or_default().to_owned(), reply.body().clone()))
}

fn open(cx: &Context, path: &Path) -> Result<(String, Bytes)> {
    let (limit, mut bytes) = (cx.limits().max_document_bytes, Vec::new());
    File::open(path)
        .and_then(|file| file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes))
        .map_err(|why| {
            Error::new(ErrorCode::InvalidConfig, format!("cannot read it: {why}")).with_source(why)
        })?;
    if bytes.len() > limit {
        return Err(too_many_bytes(cx));
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let media_type = match extension.to_str() {
        Some("html" | "htm" | "xhtml") => "text/html",
        Some("md" | "markdown" | "txt") => "text/plain",
        _ => "",
    };
    Ok((media_type.to_owned(), bytes.into()))
}

fn too_many_bytes(cx: &Context) -> Error {
    super::too_large(format_args!("has over {} bytes", cx.limits().max_document_bytes))
}

fn parse(name: &str, media_type: &str, bytes: &[u8]) -> Result<Page> {
    let (text, ..) = encoding(media_type, bytes).decode(bytes);
    if text.contains('\0') || text.starts_with("%PDF-") {
        return Err(Error::new(
            ErrorCode::InvalidDocument,
            format!("{name} is not a page of text"),
        )
        .with_help("give HTML, Markdown or plain text"));
    }
    let is_html = match essence(media_type).as_str() {
        "text/html" | "application/xhtml+xml" => true,
        "text/plain" | "text/markdown" => false,
        _ => text.trim_start().starts_with('<'),
    };
    if is_html { Page::from_html(name, &text) } else { Page::from_text(name, &text) }
}

/// As a browser chooses: by the header, else by the page's head. A byte order mark beats both.
fn encoding(media_type: &str, bytes: &[u8]) -> &'static Encoding {
    let named =
        |text: &str| Encoding::for_label(CHARSET.captures(text)?.get(1)?.as_str().as_bytes());
    let head = String::from_utf8_lossy(bytes.get(..HEAD_BYTES).unwrap_or(bytes));
    let guess = || if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    named(media_type).or_else(|| named(&head).map(Encoding::output_encoding)).unwrap_or_else(guess)
}
