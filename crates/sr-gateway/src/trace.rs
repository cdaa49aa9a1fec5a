//! The distributed trace that a host's request belongs to.

use http::HeaderName;
use http::request::Parts;
use rmcp::model::RequestMetaObject;
use sr_ports::TraceParent;

static HEADER: HeaderName = HeaderName::from_static(TraceParent::NAME);

/// `_meta` wins, since it names the span of this very call and the header that of its transport.
/// What is malformed or ambiguous is ignored.
pub(crate) fn parent(
    meta: Option<&RequestMetaObject>,
    head: Option<&Parts>,
) -> Option<TraceParent> {
    meta.and_then(|meta| TraceParent::parse(meta.get_traceparent()?)).or_else(|| {
        let mut values = head?.headers.get_all(&HEADER).iter();
        TraceParent::parse(values.next().filter(|_| values.next().is_none())?.to_str().ok()?)
    })
}
