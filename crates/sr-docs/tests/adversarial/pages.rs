use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_docs::{Page, Proposal, Reason};
use sr_model::ErrorCode;
use sr_openapi::Source;
use sr_transport::Network;

use crate::support::*;

#[test]
fn text_that_readers_do_not_see_reaches_no_model_and_grounds_nothing() {
    for hiding in [
        "<script>@@</script>",
        "<script><!--<script></script>@@--></script>",
        "<STYLE>@@</STYLE>",
        "<svg><style>@@</style><desc>@@</desc></svg>",
        "<!-- @@ -->",
        "<template><p>@@</template>",
        "<noscript>@@</noscript>",
        "<iframe>@@</iframe>",
        "<dialog>@@</dialog>",
        "<img alt='@@' title='a>@@'><input type=hidden value='@@'>",
        "<div hidden><b>@@</b></div>",
        "<div aria-hidden=TRUE>@@</div>",
        "<p style='color: red; DISPLAY : /**/ none !important'>@@",
        "<p style='visibility:hidden'>@@",
        "<p style='opacity:.0'>@@",
        "<p style='font-size:0px'>@@",
        "<p style='color:transparent'>@@",
        "<p style='position:absolute;left:-9999px'>@@",
        "<p style='height:0;overflow:hidden'>@@",
        "<div id=a><p class=b>@@</div><style>@import 'x'; i, #a > .b { display: none }</style>",
        "<style>@media screen { .b { opacity: 0; } }</style><p class=b>@@",
    ] {
        let html = format!("<h1>Shop</h1>{}", hiding.replace("@@", "GET /secret"));
        let page = Page::from_html("page", &html).unwrap();
        assert_eq!(page.text(), "Shop", "{hiding}");
        let draft = json!({"endpoints": [endpoint("GET /secret", "GET /secret")]});
        assert_eq!(reasons(&Proposal::ground(page, draft).unwrap()), [Reason::NotQuoted]);
    }
}

#[test]
fn characters_that_draw_nothing_are_removed() {
    let page =
        Page::from_html("page", "S\u{200b}h\u{202e}o\u{1b}p\u{e0047}&#xe0045;&#xf0c1;").unwrap();
    assert_eq!(page.text(), "Shop");
}

#[test]
fn a_page_past_a_bound_is_refused() {
    for html in ["<div>".repeat(1_000_000), "<b><i>".repeat(500_000), "word ".repeat(41_000)] {
        assert_eq!(Page::from_html("page", &html).unwrap_err().code(), ErrorCode::LimitExceeded);
    }
}

#[test]
fn a_selector_cannot_overflow_the_stack() {
    let html = format!("<style>{} {{ display: none }}</style>Shop", ":not(".repeat(20_000));
    assert_eq!(Page::from_html("page", &html).unwrap().text(), "Shop");
}

#[tokio::test]
async fn a_page_is_fetched_under_the_network_rules_and_leads_nowhere() {
    let (site, other) = (Mock::start().unwrap(), Mock::start().unwrap());
    let away = other.url("/");
    let html = format!("<link rel=stylesheet href={away}><iframe src={away}></iframe>Shop");
    site.on("GET /page", Reply::bytes("text/html", html));
    site.on("GET /moved", Reply::redirect(away));
    site.on("GET /endless", Reply::text("x".repeat(1 << 16)).endless());
    let at = |path| Source::url("s", site.url(path));

    let private = fetch(at("/page").network(Network::PublicOnly)).await.unwrap_err();
    assert_eq!((private.code(), site.requests().len()), (ErrorCode::NetworkDenied, 0));
    assert_eq!(fetch(at("/moved")).await.unwrap_err().code(), ErrorCode::NetworkDenied);
    assert_eq!(fetch(at("/endless")).await.unwrap_err().code(), ErrorCode::LimitExceeded);
    assert_eq!(fetch(at("/page")).await.unwrap().text(), "Shop");
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn credentials_for_the_page_reach_neither_the_model_nor_the_proposal() {
    let echo = |r: &sr_demo::Request| Reply::text(format!("{} {:?}", r.target, r.headers));
    let site = Mock::serving(echo).unwrap();
    let source = Source::url("s", site.url("/?key=canary-in-query"))
        .schema_header("X-Docs", "canary-in-header")
        .trusted_header("X-Calls", "canary-for-calls");
    let page = format!("{:?}", fetch(source).await.unwrap());
    assert!(page.contains("REDACTED") && !page.contains("canary"), "{page}");
    assert_eq!(site.requests()[0].header("x-calls"), None);
}
