//! A child's input and output, line by line.

use std::fmt;

use sr_model::{Error, ErrorCode, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};

/// The size of a pipe's buffer, so that one read empties it.
const READ_BYTES: usize = 64 << 10;

/// The child's input.
#[derive(Debug)]
pub struct LineWriter(pub(super) ChildStdin);

impl LineWriter {
    /// Writes `line` and a line feed.
    pub async fn write_line(&mut self, mut line: Vec<u8>) -> Result<()> {
        line.push(b'\n');
        self.0.write_all(&line).await.map_err(broken_pipe)?;
        self.0.flush().await.map_err(broken_pipe)
    }
}

/// The child's output.
pub struct LineReader {
    stdout: BufReader<ChildStdout>,
    line: Vec<u8>,
    max_bytes: usize,
}

impl LineReader {
    pub(super) fn new(stdout: ChildStdout, max_bytes: usize) -> Self {
        Self { stdout: BufReader::with_capacity(READ_BYTES, stdout), line: Vec::new(), max_bytes }
    }

    /// The next line without its ending, or `None` once the output has closed.
    /// Cancelling this loses nothing. After an error the stream is of no more use.
    pub async fn next_line(&mut self) -> Result<Option<Vec<u8>>> {
        let room = self.max_bytes.saturating_add("\r\n".len()).saturating_sub(self.line.len());
        let mut bounded = (&mut self.stdout).take(room as u64);
        bounded.read_until(b'\n', &mut self.line).await.map_err(broken_pipe)?;
        if self.line.is_empty() {
            return Ok(None);
        }
        let mut line = std::mem::take(&mut self.line);
        line.pop_if(|byte| *byte == b'\n');
        line.pop_if(|byte| *byte == b'\r');
        if line.len() > self.max_bytes {
            let message = format!("the program wrote a line of more than {} bytes", self.max_bytes);
            return Err(Error::new(ErrorCode::ResponseTooLarge, message)
                .with_help("raise `limits.max_response_bytes`"));
        }
        Ok(Some(line))
    }
}

impl fmt::Debug for LineReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LineReader").finish_non_exhaustive()
    }
}

fn broken_pipe(cause: std::io::Error) -> Error {
    Error::new(ErrorCode::UpstreamUnreachable, format!("the pipe to the program broke: {cause}"))
        .with_source(cause)
}
