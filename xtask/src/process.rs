//! Running other programs: to their end, or as servers on loopback.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::{fs::chown, process::CommandExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

/// How long a peer may take to start, or to finish one step.
const STEP_TIMEOUT: Duration = Duration::from_secs(120);

/// Root runs servers that refuse to run as root as this user.
const NOBODY: u32 = 65534;

/// A child whose output goes to files, so it never blocks on a pipe. Dropping it kills it.
pub(crate) struct Process {
    name: String,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub(crate) fn spawn(command: &mut Command) -> Result<Self> {
        let name = command.get_program().display().to_string();
        let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
        command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let child = command.spawn().with_context(|| format!("cannot start `{name}`"))?;
        Ok(Self { name, child, stdout, stderr })
    }

    /// Starts a server and waits until it accepts connections on that loopback port.
    pub(crate) fn serve(command: &mut Command, port: u16) -> Result<Self> {
        let mut server = Self::spawn(command)?;
        server.poll(|child| match child.try_wait()? {
            Some(status) => bail!("it ended with {status}"),
            None => Ok(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()),
        })?;
        Ok(server)
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn wait(&mut self) -> Result<ExitStatus> {
        self.poll(|child| Ok(child.try_wait()?))
    }

    /// Waits until it has written a whole line to stderr that is `wanted`.
    pub(crate) fn line(&mut self, wanted: impl Fn(&str) -> bool) -> Result<String> {
        let stderr = self.stderr.path().to_owned();
        self.poll(|child| {
            let (status, said) = (child.try_wait()?, fs::read_to_string(&stderr)?);
            let mut lines = said.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
            match (lines.find(|line| wanted(line)), status) {
                (None, Some(status)) => bail!("it ended with {status}"),
                (line, _) => Ok(line.map(String::from)),
            }
        })
    }

    pub(crate) fn stdout(&self) -> Result<String> {
        Ok(fs::read_to_string(&self.stdout)?)
    }

    /// Everything that it has printed so far, for a failure's message.
    pub(crate) fn log(&self) -> String {
        [&self.stdout, &self.stderr]
            .map(|file| fs::read_to_string(file).unwrap_or_default())
            .concat()
    }

    fn poll<T>(&mut self, mut ready: impl FnMut(&mut Child) -> Result<Option<T>>) -> Result<T> {
        let start = Instant::now();
        let reason = loop {
            match ready(&mut self.child) {
                Ok(Some(value)) => return Ok(value),
                Ok(None) if start.elapsed() < STEP_TIMEOUT => sleep(Duration::from_millis(1)),
                Ok(None) => break format!("it took more than {STEP_TIMEOUT:?}"),
                Err(error) => break error.to_string(),
            }
        };
        bail!("gave up on `{}`: {reason}\n{}", self.name, self.log())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Runs a command to its end, however long it takes, and returns its stdout.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let mut process = Process::spawn(command)?;
    let status = process.child.wait()?;
    ensure!(status.success(), "`{}` ended with {status}:\n{}", process.name, process.log());
    process.stdout()
}

/// A loopback port that was free a moment ago.
pub(crate) fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

/// A command for a program that refuses to run as root.
pub(crate) fn unprivileged(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY).env("USER", "nobody");
    }
    command
}

/// Gives a file to the user of [`unprivileged`] commands.
pub(crate) fn give_away(path: &Path) -> Result<()> {
    if rustix::process::geteuid().is_root() {
        chown(path, Some(NOBODY), Some(NOBODY))?;
    }
    Ok(())
}
