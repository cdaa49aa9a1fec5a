//! The top level of a message that is too long or too broken to parse, so that it can be answered.

use rmcp::model::RequestId;
use serde::Deserialize;
use serde::de::IgnoredAny;

const MAX_BYTES: usize = 16 << 10;

/// JSON text, with everything inside nested brackets left out.
#[derive(Default)]
pub(super) struct Skeleton {
    kept: Vec<u8>,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

#[derive(Deserialize)]
pub(super) struct Head {
    pub(super) id: RequestId,
    /// A response has none.
    pub(super) method: Option<IgnoredAny>,
}

impl Skeleton {
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            match (self.in_string, byte) {
                (true, _) if self.is_escaped => self.is_escaped = false,
                (true, b'\\') => self.is_escaped = true,
                (_, b'"') => self.in_string = !self.in_string,
                (false, b'[' | b'{') => self.depth += 1,
                (false, b']' | b'}') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            let is_top_level = before.min(self.depth) <= 1 && before.max(self.depth) > 0;
            if is_top_level && self.kept.len() < MAX_BYTES {
                self.kept.push(byte);
            }
        }
    }

    pub(super) fn head(&self) -> Option<Head> {
        serde_json::from_str(&String::from_utf8_lossy(&self.kept)).ok()
    }
}
