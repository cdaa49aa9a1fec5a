//! Development tasks, run as `cargo xtask TASK`. `docs/development.md` describes them.

mod adversarial;
mod features;
mod install;
mod layers;
mod process;
mod workspace;

use anyhow::Result;
use clap::Parser;

use crate::workspace::Workspace;

/// Development tasks of the SchemaRouter workspace.
#[derive(Parser)]
enum Task {
    /// Check that crates depend only on lower floors and on nothing they must never know.
    Layers,
    /// Run the adversarial test suites, crate by crate.
    Adversarial {
        /// Run this crate's suite only.
        #[arg(value_name = "CRATE")]
        only: Option<String>,
    },
    /// Check that each feature of the umbrella crate builds alone.
    Features,
    /// Install the pinned peers and lint tools, and print the folder that holds them.
    Install,
}

fn main() -> Result<()> {
    let task = Task::parse();
    let workspace = Workspace::find()?;
    match task {
        Task::Layers => layers::check(&workspace),
        Task::Adversarial { only } => adversarial::run(&workspace, only.as_deref()),
        Task::Features => features::check(&workspace),
        Task::Install => install::everything(&workspace),
    }
}
