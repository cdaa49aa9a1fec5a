//! A folder in which the built command runs, with a home of its own.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Project {
    folder: TempDir,
    pub(crate) variables: Vec<(&'static str, &'static str)>,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() }
    }

    pub(crate) fn configured(config: &Value) -> Self {
        let project = Self::new();
        project.write("schemarouter.yaml", config.to_string());
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// Runs a command line whose words are separated by spaces.
    pub(crate) fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    /// A command line with all three streams piped.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_schemarouter"));
        command
            .args(line.split(' '))
            .current_dir(self.folder.path())
            .env_clear()
            .env("HOME", self.path("home"))
            .envs(self.variables.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub(crate) fn start(&self, line: &str) -> Child {
        self.command(line).spawn().unwrap()
    }

    pub(crate) fn pipe(&self, line: &str, input: &str) -> Ran {
        let mut child = self.start(line);
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap(), stdout, stderr }
    }

    /// The JSON of a command that ends with `status`.
    #[track_caller]
    pub(crate) fn json(&self, line: &str, status: i32) -> Value {
        let ran = self.run(&format!("--json {line}"));
        assert_eq!(ran.status, status, "{line}: {ran:?}");
        serde_json::from_str(&ran.stdout).unwrap()
    }
}
