//! The program that is started for each script.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use tokio::process::{Child, Command};

use crate::message::CHILD_ARGUMENT;

/// Says which program runs scripts. A new process is started for each.
#[derive(Clone, Debug)]
pub struct Engine {
    program: PathBuf,
    arguments: Vec<OsString>,
}

impl Engine {
    /// This program. Call it first in `main`, before anything is read or started: in a process
    /// that was started for a script, it runs that script and exits.
    #[cfg(feature = "engine")]
    pub fn embedded() -> Self {
        if std::env::args_os().skip(1).eq([CHILD_ARGUMENT]) {
            crate::child::serve();
        }
        // That link still leads to the running program after an upgrade has replaced its file.
        Self::program(match cfg!(target_os = "linux") {
            true => "/proc/self/exe".into(),
            false => std::env::current_exe().unwrap_or_default(),
        })
    }

    /// Another program that embeds the engine, such as `schemarouter` or `schemarouter_script`. Give its
    /// whole path, since the child has no `PATH`.
    pub fn program(path: impl Into<PathBuf>) -> Self {
        Self { program: path.into(), arguments: Vec::new() }
    }

    /// Adds arguments, for a program that starts the engine inside a sandbox of its own. It must
    /// pass on the argument that follows these.
    #[must_use]
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub(crate) fn spawn(&self) -> io::Result<Child> {
        Command::new(&self.program)
            .args(&self.arguments)
            .arg(CHILD_ARGUMENT)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
    }
}
