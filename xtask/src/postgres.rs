//! A PostgreSQL server on loopback, in a scratch folder.

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::install::{Manager, Programs};
use crate::process::{self, Process, free_port, unprivileged};

pub(crate) const PASSWORD: &str = "a-password-for-the-database";

pub(crate) struct PostgresServer {
    process: Option<Process>,
    home: TempDir,
    bin: PathBuf,
    /// Whether an unprivileged user can enter `bin`.
    is_reachable: bool,
    port: u16,
    databases: Cell<u32>,
}

impl PostgresServer {
    /// It offers TLS too, with a certificate for 127.0.0.1 that it signed itself.
    pub(crate) fn start(programs: &Programs) -> Result<Self> {
        let (home, bin) = (tempfile::tempdir()?, programs.bin(Manager::Conda));
        let is_reachable =
            unprivileged("test").arg("-x").arg(bin.join("postgres")).status()?.success();
        let give_away = |path: &Path| if is_reachable { process::give_away(path) } else { Ok(()) };
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
        let (certificate, key) = (identity.cert.pem(), identity.signing_key.serialize_pem());
        for (name, text) in [("password", PASSWORD), ("cert.pem", &certificate), ("key.pem", &key)]
        {
            let path = home.path().join(name);
            fs::write(&path, text)?;
            fs::set_permissions(&path, PermissionsExt::from_mode(0o600))?;
            give_away(&path)?;
        }
        give_away(home.path())?;

        let (port, databases) = (free_port()?, Cell::new(0));
        let mut server = Self { process: None, home, bin, is_reachable, port, databases };
        let options = "--username=gateway --pwfile=password --auth=scram-sha-256 \
            --encoding=UTF8 --no-locale --no-sync --set=scram_iterations=64";
        process::output(server.command("initdb").args(options.split(' ')))?;
        server.resume()?;
        Ok(server)
    }

    /// Starts it again on the same port and data.
    pub(crate) fn resume(&mut self) -> Result<()> {
        let options = "--listen_addresses=127.0.0.1 --unix_socket_directories= --fsync=off \
            --ssl=on --ssl_cert_file=../cert.pem --ssl_key_file=../key.pem";
        let mut command = self.command("postgres");
        command.args(options.split(' ')).arg(format!("--port={}", self.port));
        let process = self.process.insert(Process::spawn(&mut command)?);
        process.line(|line| line.ends_with("ready to accept connections")).map(drop)
    }

    /// Ends it and its sessions at once, as a crash would.
    pub(crate) fn stop(&mut self) -> Result<()> {
        let Some(mut process) = self.process.take() else { return Ok(()) };
        signal(process.id(), Signal::QUIT)?;
        process.wait().map(drop)
    }

    /// Runs `work` while the server and its sessions keep their sockets and answer nothing.
    pub(crate) fn frozen<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let sessions = "SELECT pid FROM pg_stat_activity WHERE application_name = 'schemarouter'";
        let sessions = self.sql(&self.url("postgres"), sessions)?;
        let mut ids = vec![self.process.as_ref().context("it is stopped")?.id()];
        ids.extend(sessions.lines().filter_map(|id| id.parse::<u32>().ok()));
        // A session may have ended since it was listed.
        let tell = |what| ids.iter().for_each(|id| drop(signal(*id, what)));
        tell(Signal::STOP);
        let result = work();
        tell(Signal::CONT);
        result
    }

    /// The URL of a new, empty database.
    pub(crate) fn database(&self) -> Result<String> {
        let name = format!("records{}", self.databases.replace(self.databases.get() + 1));
        self.sql(&self.url("postgres"), &format!("CREATE DATABASE {name}"))?;
        Ok(self.url(&name))
    }

    /// Runs statements in one transaction, and returns their rows a line each.
    pub(crate) fn sql(&self, url: &str, statements: &str) -> Result<String> {
        let mut psql = Command::new(self.bin.join("psql"));
        process::output(psql.args(["--no-psqlrc", "-qAt", "--command", statements, url]))
    }

    pub(crate) fn certificate(&self) -> PathBuf {
        self.home.path().join("cert.pem")
    }

    fn url(&self, database: &str) -> String {
        format!("postgres://gateway:{PASSWORD}@127.0.0.1:{}/{database}", self.port)
    }

    /// It refuses to run as root, and does not run from a copy. So where only root can reach it,
    /// root runs it under another id in a user namespace.
    fn command(&self, program: &str) -> Command {
        let mut command = unprivileged(self.bin.join(program));
        if !self.is_reachable {
            command = Command::new("unshare");
            command.args(["--map-user=65534", "--map-group=65534"]).arg(self.bin.join(program));
        }
        command.current_dir(&self.home).env("PGDATA", "data");
        command
    }
}

impl Drop for PostgresServer {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

fn signal(id: u32, signal: Signal) -> Result<()> {
    Ok(kill_process(Pid::from_raw(id.try_into()?).context("no process")?, signal)?)
}
