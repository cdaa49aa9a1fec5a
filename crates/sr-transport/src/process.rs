//! Supervised child processes that speak in lines over their standard streams.
//!
//! A child sees only the environment that it is given, plus the few variables needed to start a
//! program. Its lines are bounded and its stderr is drained, so it can neither exhaust memory
//! nor block on a full pipe. On Unix it runs in a process group of its own, which ends when the
//! [`Process`] is dropped or this process dies, however it dies.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use sr_model::{Error, ErrorCode, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

/// What a program needs to start and to find its own files. None of them holds a credential.
const INHERITED: &[&str] = if cfg!(windows) {
    &["APPDATA", "COMSPEC", "LOCALAPPDATA", "PATH", "PATHEXT", "SYSTEMROOT", "TEMP", "USERPROFILE"]
} else {
    &["HOME", "LANG", "PATH", "TMPDIR"]
};
const DEFAULT_MAX_LINE_BYTES: usize = 16 << 20;
const STDERR_TAIL_BYTES: usize = 2048;
/// How long a child gets to leave by itself, at each step of [`Process::stop`].
const GRACE: Duration = Duration::from_millis(500);

/// A program to start. No shell reads its arguments.
#[derive(Clone)]
pub struct Program {
    path: OsString,
    arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    directory: Option<PathBuf>,
    max_line_bytes: usize,
}

impl Program {
    /// The program at `path`, or of that name on `PATH`.
    pub fn new(path: impl Into<OsString>) -> Self {
        Self {
            path: path.into(),
            arguments: Vec::new(),
            environment: Vec::new(),
            directory: None,
            max_line_bytes: DEFAULT_MAX_LINE_BYTES,
        }
    }

    /// Adds arguments.
    #[must_use]
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Gives the child one environment variable.
    #[must_use]
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Starts the child in `directory`.
    #[must_use]
    pub fn current_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = Some(directory.into());
        self
    }

    /// Bounds one line of the child's output. The default is 16 MiB.
    #[must_use]
    pub fn max_line_bytes(mut self, bytes: usize) -> Self {
        self.max_line_bytes = bytes;
        self
    }

    /// Starts the program. It must be called on a Tokio runtime.
    pub fn spawn(&self) -> Result<(Process, LineWriter, LineReader)> {
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).env_clear().envs(inherited).envs(self.environment.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        command.kill_on_drop(true);

        let (mut child, group) = Group::spawn(command).map_err(|cause| self.not_started(cause))?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(self.not_started("its standard streams are missing"));
        };
        let tail = Arc::default();
        let drain = tokio::spawn(drain(stderr, Arc::clone(&tail)));
        let reader = LineReader {
            stdout: BufReader::new(stdout),
            line: Vec::new(),
            max_bytes: self.max_line_bytes,
        };
        Ok((Process { child, group, tail, drain }, LineWriter(stdin), reader))
    }

    fn not_started(&self, cause: impl fmt::Display) -> Error {
        let message = format!("`{}` could not be started: {cause}", self.path.display());
        Error::new(ErrorCode::UpstreamUnreachable, message)
            .with_help("check that the program is installed and on PATH, or give its full path")
    }
}

/// Arguments and the environment may hold credentials, so only the program is shown.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("path", &self.path).finish_non_exhaustive()
    }
}

/// A running child. Dropping it kills the child and everything that the child started.
pub struct Process {
    child: Child,
    group: Group,
    tail: Arc<Mutex<Tail>>,
    drain: JoinHandle<()>,
}

impl Process {
    /// Whether the child is still there.
    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Ends the child politely: it gets a moment to leave, is asked to, and then is killed.
    /// Drop the [`LineWriter`] first, since most programs leave when their input closes.
    pub async fn stop(&mut self) -> Option<ExitStatus> {
        if timeout(GRACE, self.child.wait()).await.is_err() {
            self.group.terminate();
            let _ = timeout(GRACE, self.child.wait()).await;
        }
        self.group.kill();
        let _ = self.child.kill().await;
        if !self.drain.is_finished() {
            let _ = timeout(GRACE, &mut self.drain).await;
        }
        self.child.wait().await.ok()
    }

    /// The last lines that the child wrote to stderr. Mask them before showing them.
    pub fn stderr_tail(&self) -> String {
        self.tail.lock().unwrap_or_else(PoisonError::into_inner).text()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.group.kill();
        self.drain.abort();
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Process").field("id", &self.child.id()).finish_non_exhaustive()
    }
}

/// The child's input.
#[derive(Debug)]
pub struct LineWriter(ChildStdin);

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
}

/// The end of a child's stderr.
#[derive(Default)]
struct Tail {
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
    fn text(&mut self) -> String {
        let text = String::from_utf8_lossy(self.bytes.make_contiguous());
        text.trim_end().lines().skip(usize::from(self.cut)).collect::<Vec<_>>().join("\n")
    }
}

async fn drain(mut stderr: ChildStderr, tail: Arc<Mutex<Tail>>) {
    let mut chunk = Vec::with_capacity(8192);
    while let Ok(1..) = stderr.read_buf(&mut chunk).await {
        tail.lock().unwrap_or_else(PoisonError::into_inner).push(&chunk);
        chunk.clear();
    }
}

#[cfg(not(unix))]
use self::alone::Group;
#[cfg(unix)]
use self::unix::Group;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::{Child, Command};

    /// Waits for its input to close, which happens when this process ends in any way, even one
    /// that runs no destructor. Then it kills its own group.
    const WATCHDOG: &str = "trap '' TERM; read -r _; kill -s KILL 0";

    /// The process group of one child.
    pub(super) struct Group {
        id: Option<Pid>,
        /// Leads the group. It is not waited for, so the group's id cannot pass to a stranger.
        _watchdog: Option<Child>,
    }

    impl Group {
        /// On a system without a shell the child leads the group, and only `kill` ends it.
        pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", WATCHDOG]).env_clear().process_group(0);
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            let watchdog = shell.spawn().ok();
            let leader = watchdog.as_ref().and_then(pid);
            let child = command.process_group(Pid::as_raw(leader)).spawn()?;
            let id = leader.or_else(|| pid(&child));
            Ok((child, Self { id, _watchdog: watchdog }))
        }

        pub(super) fn terminate(&self) {
            if let Some(id) = self.id {
                let _ = kill_process_group(id, Signal::TERM);
            }
        }

        pub(super) fn kill(&mut self) {
            if let Some(id) = self.id.take() {
                let _ = kill_process_group(id, Signal::KILL);
            }
        }
    }

    fn pid(child: &Child) -> Option<Pid> {
        Pid::from_raw(child.id()?.try_into().ok()?)
    }
}

/// Without process groups, only the child itself is ended.
#[cfg(not(unix))]
mod alone {
    use tokio::process::{Child, Command};

    pub(super) struct Group;

    impl Group {
        pub(super) fn spawn(mut command: Command) -> std::io::Result<(Child, Self)> {
            Ok((command.spawn()?, Self))
        }

        pub(super) fn terminate(&self) {}

        pub(super) fn kill(&mut self) {}
    }
}
