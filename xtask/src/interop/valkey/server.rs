//! A Valkey server that keeps nothing, and the commands that an operator would give it.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

use crate::interop::lab::Lab;
use crate::process::Process;

pub(in crate::interop) struct Valkey {
    port: u16,
    _process: Process,
    /// A replica writes what it gets from its primary here.
    _folder: TempDir,
}

impl Valkey {
    pub(in crate::interop) fn start(lab: &Lab, port: u16) -> Result<Self> {
        let (mut valkey, folder) = (lab.programs.command("valkey-server")?, tempfile::tempdir()?);
        valkey.args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()]);
        valkey.args(["--repl-diskless-sync-delay", "0", "--dir"]).arg(folder.path());
        Ok(Self { port, _process: Process::serve(&mut valkey, port)?, _folder: folder })
    }

    /// Sends an inline command, and returns the reply as it is on the wire.
    pub(super) fn ask(&self, command: &str) -> Result<String> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
        stream.write_all(format!("{command}\r\nQUIT\r\n").as_bytes())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        ensure!(!reply.starts_with('-'), "{command}: {reply}");
        Ok(reply)
    }

    pub(super) fn fail_over_to(&self, successor: &Self) -> Result<()> {
        successor.ask(&format!("REPLICAOF 127.0.0.1 {}", self.port))?;
        successor.wait_for("master_link_status:up")?;
        self.wait_for("state=online")?;
        self.ask("FAILOVER")?;
        self.wait_for("master_link_status:up")
    }

    fn wait_for(&self, state: &str) -> Result<()> {
        for _ in 0..600 {
            if self.ask("INFO replication").is_ok_and(|info| info.contains(state)) {
                return Ok(());
            }
            thread::sleep(Duration::from_millis(100));
        }
        bail!("the server never said {state}")
    }
}
