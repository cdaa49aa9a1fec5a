//! Replicas of the gateway that can be restarted, and the nginx in front of them.

use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::cli::Cli;
use super::lab::Lab;
use super::manual;
use crate::process::Process;

/// Runs the site that `docs/team.md` gives.
pub(super) struct Nginx {
    _process: Process,
    folder: TempDir,
}

impl Nginx {
    pub(super) fn start(lab: &Lab, port: u16, replicas: &[Replica; 2]) -> Result<Self> {
        Self::listening(lab, port, "", replicas)
    }

    pub(super) fn start_with_tls(lab: &Lab, port: u16, replicas: &[Replica; 2]) -> Result<Self> {
        Self::listening(lab, port, " ssl", replicas)
    }

    pub(super) fn certificate(&self) -> PathBuf {
        self.folder.path().join("cert.pem")
    }

    fn listening(
        lab: &Lab,
        port: u16,
        flags: &str,
        [first, second]: &[Replica; 2],
    ) -> Result<Self> {
        let local = |port| format!("127.0.0.1:{port}");
        let site = manual::block(
            "nginx",
            &[
                ("replica-1.example:8080", &local(first.port)),
                ("replica-2.example:8080", &local(second.port)),
                ("443 ssl", &(local(port) + flags)),
                ("gateway.example", "127.0.0.1"),
                ("/etc/ssl/gateway/", ""),
            ],
        )?;
        let (mut nginx, folder) = (lab.programs.command("nginx")?, tempfile::tempdir()?);
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
        for (name, text) in [
            ("nginx.conf", include_str!("../../peers/replicas.conf")),
            ("site.conf", &site),
            ("cert.pem", &identity.cert.pem()),
            ("key.pem", &identity.signing_key.serialize_pem()),
        ] {
            fs::write(folder.path().join(name), text)?;
        }
        nginx.arg("-p").arg(folder.path()).args(["-c", "nginx.conf", "-e", "stderr"]);
        Ok(Self { _process: Process::serve(&mut nginx, port)?, folder })
    }
}

pub(super) struct Replica {
    pub(super) port: u16,
    pub(super) process: Process,
}

impl Replica {
    /// Returns once it is ready.
    pub(super) fn start(cli: &Cli, port: u16) -> Result<Self> {
        let arguments = ["serve", "--http", &port.to_string()];
        let replica = Self { port, process: Process::serve(cli.command().args(arguments), port)? };
        replica.wait_for("/readyz", r#"{"ok":true}"#).map(|()| replica)
    }

    /// Stops it as a service manager does, and starts another on its port.
    pub(super) fn restart(&mut self, cli: &Cli) -> Result<()> {
        self.signal(Signal::TERM)?;
        self.wait_for("/readyz", "stopping")?;
        let status = self.process.wait()?;
        ensure!(status.success(), "it ended with {status}:\n{}", self.process.log());
        Self::start(cli, self.port).map(|successor| *self = successor)
    }

    pub(super) fn signal(&self, signal: Signal) -> Result<()> {
        let id = Pid::from_raw(self.process.id().try_into()?).context("it has no id")?;
        Ok(kill_process(id, signal)?)
    }

    /// Asks for `path` until the reply, with its head, has `text`.
    pub(super) fn wait_for(&self, path: &str, text: &str) -> Result<()> {
        let mut reply = String::new();
        for _ in 0..600 {
            let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
            stream.set_read_timeout(Some(Duration::from_secs(60)))?;
            stream
                .write_all(format!("GET {path} HTTP/1.0\r\nhost: localhost\r\n\r\n").as_bytes())?;
            reply.clear();
            stream.read_to_string(&mut reply)?;
            if reply.contains(text) {
                return Ok(());
            }
            sleep(Duration::from_millis(50));
        }
        bail!("{path} never said {text}:\n{reply}\n{}", self.process.log())
    }
}
