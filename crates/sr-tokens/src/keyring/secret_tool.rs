//! The Secret Service of a Linux or BSD desktop, through libsecret's `secret-tool`.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sr_transport::Secret;

use super::{Keyring, SERVICE};

pub(super) struct SecretTool(PathBuf);

impl SecretTool {
    /// Without a session bus there is no service for it to ask.
    pub(super) fn find() -> Option<Self> {
        env::var_os("DBUS_SESSION_BUS_ADDRESS")?;
        let folders = env::var_os("PATH")?;
        let folders = env::split_paths(&folders).filter(|folder| folder.is_absolute());
        folders.map(|folder| folder.join("secret-tool")).find(|it| Path::is_file(it)).map(Self)
    }

    /// A secret travels on a pipe, since other users can read a program's arguments.
    fn run(&self, action: &[&str], entry: &str, input: &str) -> io::Result<Secret> {
        let mut tool = Command::new(&self.0);
        tool.args(action).args(["service", SERVICE, "username", entry]);
        let mut tool =
            tool.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let _told_by_its_status = tool.stdin.take().map(|mut it| it.write_all(input.as_bytes()));
        let output = tool.wait_with_output()?;
        match String::from_utf8_lossy(&output.stderr).trim() {
            _ if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).trim().into())
            }
            "" => Err(io::Error::other("it is locked, or has no such entry")),
            said => Err(io::Error::other(said)),
        }
    }
}

impl Keyring for SecretTool {
    fn read(&self, entry: &str) -> io::Result<Secret> {
        self.run(&["lookup"], entry, "")
    }

    fn write(&self, entry: &str, secret: &Secret) -> io::Result<()> {
        self.run(&["store", "--label=SchemaRouter login"], entry, secret.expose()).map(drop)
    }

    fn delete(&self, entry: &str) -> io::Result<()> {
        self.run(&["clear"], entry, "").map(drop)
    }
}
