use sr_demo::{Mock, Reply};
use sr_docs::Page;
use sr_model::ErrorCode;
use sr_openapi::Source;

use crate::support::*;

#[test]
fn a_page_is_laid_out_in_lines() {
    assert_eq!(Page::from_html("orders.html", ORDERS).unwrap(), *orders().page());
}

#[test]
fn what_only_resembles_hiding_stays() {
    for html in [
        "<p style='opacity: 0.5; font-size: 0.8em; background-color: transparent'>kept",
        "<p style='min-height: 0; overflow: hidden'>kept",
        "<style>@media (max-width: 9em) { p { display: none } }</style><p>kept",
        "<style>p::before, p:empty, i { display: none }</style><p>kept",
        "<details><p aria-hidden=false>kept</details>",
    ] {
        assert_eq!(Page::from_html("page", html).unwrap().text(), "kept", "{html}");
    }
}

#[tokio::test]
async fn a_page_is_decoded_as_a_browser_decodes_it() {
    let utf16: Vec<_> = "\u{feff}<p>café".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (media_type, body, text) in [
        ("text/html; charset=EUC-KR", b"<p>\xc1\xd6\xb9\xae".to_vec(), "주문"),
        ("text/html", b"<meta charset='euc-kr'><p>\xc1\xd6\xb9\xae".to_vec(), "주문"),
        ("text/html", b"<p>caf\xe9".to_vec(), "café"),
        ("application/octet-stream", utf16, "café"),
        ("text/markdown", b"# A\r\n\r\nGET /a/<id>".to_vec(), "# A\nGET /a/<id>"),
    ] {
        let site = Mock::serving(move |_| Reply::bytes(media_type, body.clone())).unwrap();
        assert_eq!(fetch(Source::url("s", site.url("/"))).await.unwrap().text(), text);
        assert!(site.requests()[0].header("accept").unwrap().starts_with("text/html"));
    }
}

#[tokio::test]
async fn a_file_without_text_gets_a_message_that_says_so() {
    let folder = tempfile::tempdir().unwrap();
    for (name, content, cause) in [
        ("app.html", "<div id=app></div><script>render()</script>", "shows no text"),
        ("manual.pdf", "%PDF-1.7", "not a page of text"),
    ] {
        std::fs::write(folder.path().join(name), content).unwrap();
        let error = fetch(Source::file("s", folder.path().join(name))).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidDocument);
        assert!(error.message().contains(cause), "{error}");
    }
}
