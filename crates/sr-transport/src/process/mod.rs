//! Supervised child processes that speak in lines over their standard streams.
//!
//! A child sees only the environment that it is given, plus the few variables needed to start a
//! program. Its lines are bounded and its stderr is drained, so it can neither exhaust memory
//! nor block on a full pipe. On Unix it runs in a process group of its own, which ends when the
//! [`Process`] is dropped or this process dies, however it dies.

mod group;
mod lines;
mod stderr;

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use sr_model::{Error, ErrorCode, Result};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use self::group::Group;
pub use self::lines::{LineReader, LineWriter};
use self::stderr::{Tail, drain};
use crate::Masker;

/// What a program needs to start and to find its own files. None of them holds a credential.
const INHERITED: &[&str] = if cfg!(windows) {
    &["APPDATA", "COMSPEC", "LOCALAPPDATA", "PATH", "PATHEXT", "SYSTEMROOT", "TEMP", "USERPROFILE"]
} else {
    &["HOME", "LANG", "PATH", "TMPDIR"]
};
const DEFAULT_MAX_LINE_BYTES: usize = 16 << 20;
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

        let (mut child, group) =
            Group::spawn(command).map_err(|cause| self.not_started(&cause).with_source(cause))?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(self.not_started("its standard streams are missing"));
        };
        let tail = Arc::default();
        let drain = tokio::spawn(drain(stderr, Arc::clone(&tail)));
        let reader = LineReader::new(stdout, self.max_line_bytes);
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

    /// Stops a child that has failed, and logs the end of its stderr under the source's `name`.
    ///
    /// Those lines may be about any call that the child has served. So the returned error quotes
    /// them only if `may_quote` says that there was no call but the failing one.
    pub async fn report_exit(&mut self, name: &str, masker: &Masker, may_quote: bool) -> Error {
        let status = self.stop().await.map(|status| format!(" ({status})")).unwrap_or_default();
        let stderr = self.log_exit(name, masker);
        let message = format!("its process ended{status}");
        let error = Error::new(ErrorCode::UpstreamUnreachable, message).transient(None);
        match (stderr.is_empty(), may_quote) {
            (true, _) => error,
            (false, true) => error.with_upstream(None, stderr.into()),
            (false, false) => error.with_help("the end of its stderr is in the operator's log"),
        }
    }

    /// Logs that the child has ended, with the masked end of its stderr, and returns that.
    pub fn log_exit(&mut self, name: &str, masker: &Masker) -> String {
        let status = self.child.try_wait().ok().flatten().map(|status| status.to_string());
        let stderr = masker.text(&self.stderr_tail()).into_owned();
        tracing::warn!(source = name, status, ?stderr, "a program has ended");
        stderr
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
