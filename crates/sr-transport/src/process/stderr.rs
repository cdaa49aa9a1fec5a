//! Drains a child's stderr, and keeps its end.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;

const STDERR_TAIL_BYTES: usize = 2048;

/// The end of a child's stderr.
#[derive(Default)]
pub(super) struct Tail {
    bytes: VecDeque<u8>,
    cut: bool,
}

impl Tail {
    fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        let excess = self.bytes.len().saturating_sub(STDERR_TAIL_BYTES);
        self.bytes.drain(..excess);
        self.cut |= excess > 0;
    }

    /// A line that lost its start is left out: half a secret could not be masked.
    pub(super) fn text(&mut self) -> String {
        let text = String::from_utf8_lossy(self.bytes.make_contiguous());
        text.trim_end().lines().skip(usize::from(self.cut)).collect::<Vec<_>>().join("\n")
    }
}

pub(super) async fn drain(mut stderr: ChildStderr, tail: Arc<Mutex<Tail>>) {
    let mut chunk = Vec::with_capacity(8192);
    while let Ok(1..) = stderr.read_buf(&mut chunk).await {
        tail.lock().unwrap_or_else(PoisonError::into_inner).push(&chunk);
        chunk.clear();
    }
}
