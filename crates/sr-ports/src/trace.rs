//! A place in a distributed trace, as W3C Trace Context writes it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The value of a `traceparent` header: a trace, a span in it, and whether the trace is recorded.
///
/// It holds numbers only, so no text that a caller wrote can travel on in it.
///
/// ```
/// use sr_ports::TraceParent;
///
/// let header = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
/// assert_eq!(TraceParent::parse(header).map(|it| it.to_string()).as_deref(), Some(header));
/// assert_eq!(TraceParent::parse(&header.to_uppercase()), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TraceParent {
    trace: u128,
    span: u64,
    is_sampled: bool,
}

impl TraceParent {
    /// The name of the HTTP header, and of the member of an MCP request's `_meta`.
    pub const NAME: &'static str = "traceparent";

    /// Gives nothing if an id is zero, which the format forbids.
    pub fn new(trace: u128, span: u64, is_sampled: bool) -> Option<Self> {
        (trace != 0 && span != 0).then_some(Self { trace, span, is_sampled })
    }

    /// Gives nothing for a malformed value. A later version of the format may have further
    /// fields, which are dropped, as are unknown flags.
    pub fn parse(text: &str) -> Option<Self> {
        let mut fields = text.splitn(5, '-');
        let mut field = |digits: usize| {
            let is_hex = |it: &&str| it.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'));
            let field = fields.next().filter(|it| it.len() == digits).filter(is_hex)?;
            u128::from_str_radix(field, 16).ok()
        };
        let (version, trace, span, flags) = (field(2)?, field(32)?, field(16)?, field(2)?);
        if version == 0xff || (version == 0 && fields.next().is_some()) {
            return None;
        }
        Self::new(trace, span.try_into().ok()?, flags & 1 == 1)
    }

    /// The id of the trace.
    pub fn trace(self) -> u128 {
        self.trace
    }

    /// The id of the span.
    pub fn span(self) -> u64 {
        self.span
    }

    /// Whether the span's owner records this trace.
    pub fn is_sampled(self) -> bool {
        self.is_sampled
    }
}

impl fmt::Display for TraceParent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "00-{:032x}-{:016x}-{:02x}", self.trace, self.span, u8::from(self.is_sampled))
    }
}

impl Serialize for TraceParent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for TraceParent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("expected a W3C traceparent"))
    }
}

/// The id of an attempt's span. It is known before the attempt starts, so that a source can be told.
///
/// The top three bits keep it apart from the other spans that an exporter derives from `run`.
pub fn attempt_span_id(run: u128, call: u64, attempt: u32) -> u64 {
    (0b011 << 61 | call << 24 | u64::from(attempt)) ^ run as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDS: &str = "4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7";

    fn rewritten(text: &str) -> Option<String> {
        TraceParent::parse(text).map(|parent| parent.to_string())
    }

    #[test]
    fn later_versions_and_unknown_flags_are_rewritten_as_what_is_understood() {
        assert_eq!(rewritten(&format!("00-{IDS}-fe")), Some(format!("00-{IDS}-00")));
        assert_eq!(rewritten(&format!("cc-{IDS}-09-more-text")), Some(format!("00-{IDS}-01")));
    }

    #[test]
    fn anything_else_is_no_parent() {
        let malformed = [
            String::new(),
            format!("ff-{IDS}-01"),
            format!("00-{IDS}"),
            format!("00-{IDS}-1"),
            format!("00-{IDS}-+1"),
            format!("00-{IDS}-01-"),
            format!("00-{IDS}-01\r\nx: y"),
            format!("01-{IDS}-01.more"),
            format!("00-{IDS}-01,00-{IDS}-01"),
            format!(" 00-{IDS}-01"),
            format!("é-{IDS}-01"),
            format!("00-{:032}-00f067aa0ba902b7-01", 0),
            format!("00-4bf92f3577b34da6a3ce929d0e0e4736-{:016}-01", 0),
        ];
        for text in malformed {
            assert_eq!(rewritten(&text), None, "{text}");
        }
    }
}
