//! Installs what `xtask/peers` pins, each package manager into a folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, path};

use anyhow::{Context, Result};

use crate::process;
use crate::workspace::Workspace;

/// The folder of installed programs: `$SCHEMAROUTER_PEERS`, or `peers` in the target folder.
pub(crate) struct Programs {
    home: PathBuf,
    pins: PathBuf,
}

#[derive(Clone, Copy)]
pub(crate) enum Manager {
    Conda,
    Npm,
    Pip,
    /// The benchmark's own peers, which no other task installs.
    BenchConda,
    BenchCargo,
}

pub(crate) fn everything(workspace: &Workspace) -> Result<()> {
    let programs = Programs::of(workspace)?;
    for manager in Manager::ALL {
        programs.install(manager)?;
    }
    println!("{}", programs.home.display());
    Ok(())
}

impl Programs {
    pub(crate) fn of(workspace: &Workspace) -> Result<Self> {
        let home = env::var_os("SCHEMAROUTER_PEERS");
        let home = home.map_or_else(|| Ok(workspace.target().join("peers")), path::absolute)?;
        Ok(Self { home, pins: workspace.root().join("xtask/peers") })
    }

    /// Installs a manager's packages, unless the same pins are installed already.
    pub(crate) fn install(&self, manager: Manager) -> Result<()> {
        let (folder, pins) = (self.home.join(manager.folder()), self.pins.join(manager.pins()));
        let stamp = folder.join("installed-pins");
        if fs::read(&stamp).ok() == Some(fs::read(&pins)?) {
            return Ok(());
        }
        eprintln!("installing {} into {}", pins.display(), folder.display());
        fs::create_dir_all(&self.home)?;
        match manager {
            Manager::Conda | Manager::BenchConda => conda(&folder, &pins),
            Manager::BenchCargo => cargo(&folder, &pins),
            Manager::Npm => self.npm(&folder, &pins),
            Manager::Pip => pip(&folder, &pins),
        }
        .with_context(|| format!("cannot install {}", pins.display()))?;
        fs::copy(pins, stamp)?;
        Ok(())
    }

    /// A command for an installed program, which finds the other installed ones on its `PATH`.
    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Result<Command> {
        let ours = Manager::ALL.map(|manager| self.bin(manager));
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(ours.into_iter().chain(env::split_paths(&inherited)))?;
        let mut command = Command::new(program.as_ref());
        command.env("PATH", path);
        Ok(command)
    }

    /// A command that runs one of the scripts in `xtask/peers`.
    pub(crate) fn script(&self, name: &str) -> Result<Command> {
        let script = self.pins.join(name);
        let mut command;
        if script.extension() == Some("py".as_ref()) {
            command = self.command(self.bin(Manager::Pip).join("python"))?;
            command.arg("-B").arg(script);
        } else {
            command = self.command("node")?;
            command.arg(script).env("NODE_PATH", self.home.join("npm/node_modules"));
        }
        Ok(command)
    }

    /// The folder of a manager's executables.
    pub(crate) fn bin(&self, manager: Manager) -> PathBuf {
        self.home.join(manager.folder()).join(match manager {
            Manager::Npm => "node_modules/.bin",
            _ => "bin",
        })
    }

    fn npm(&self, folder: &Path, pins: &Path) -> Result<()> {
        // Node.js comes from conda-forge: the conformance suite needs a recent one.
        self.install(Manager::Conda)?;
        fs::create_dir_all(folder)?;
        fs::copy(pins, folder.join("package.json"))?;
        let arguments = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
        process::output(self.command("npm")?.args(arguments).current_dir(folder)).map(drop)
    }
}

impl Manager {
    const ALL: [Self; 3] = [Self::Conda, Self::Npm, Self::Pip];

    fn folder(self) -> &'static str {
        match self {
            Self::Conda => "conda",
            Self::Npm => "npm",
            Self::Pip => "pip",
            Self::BenchConda => "bench/conda",
            Self::BenchCargo => "bench/cargo",
        }
    }

    fn pins(self) -> &'static str {
        match self {
            Self::Conda => "conda.txt",
            Self::Npm => "package.json",
            Self::Pip => "requirements.txt",
            Self::BenchConda => "bench/conda.txt",
            Self::BenchCargo => "bench/cargo.txt",
        }
    }
}

fn cargo(folder: &Path, pins: &Path) -> Result<()> {
    let mut cargo = Command::new("cargo");
    cargo.args(["install", "--locked", "--root"]).arg(folder);
    process::output(cargo.args(fs::read_to_string(pins)?.lines())).map(drop)
}

fn conda(folder: &Path, pins: &Path) -> Result<()> {
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
    process::output(micromamba.arg("--prefix").arg(folder).arg("--file").arg(pins)).map(drop)
}

fn pip(folder: &Path, pins: &Path) -> Result<()> {
    process::output(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
    let mut pip = Command::new(folder.join("bin/pip"));
    process::output(pip.args(["install", "--no-compile", "--requirement"]).arg(pins)).map(drop)
}
