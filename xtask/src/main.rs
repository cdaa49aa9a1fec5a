//! Development tasks, run as `cargo xtask TASK`. `docs/development.md` describes them.

mod adversarial;
mod bench;
mod features;
mod fit;
mod install;
mod interop;
mod layers;
mod load;
mod postgres;
mod process;
mod semver;
mod soak;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use clap::builder::PossibleValuesParser;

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
    /// Check that the public API of the last release is kept.
    Semver {
        /// Record this checkout's API as the released one instead.
        #[arg(long)]
        record: bool,
    },
    /// Fit the weights of search's signals, and report on each API with that API left out.
    Fit {
        /// One for each API, with its `schemarouter.lock` and a `queries.jsonl` as for `eval`.
        #[arg(value_name = "FOLDER")]
        folders: Vec<PathBuf>,
    },
    /// Install the pinned peers and lint tools, and print the folder that holds them.
    Install,
    /// Drive the binary against real servers and clients on loopback.
    ///
    /// SCHEMAROUTER names a binary to use in place of building one. SCHEMAROUTER_PEERS names the
    /// folder that keeps the installed peers.
    Interop {
        /// Run these peers only.
        #[arg(value_name = "PEER", value_parser = PossibleValuesParser::new(interop::names()))]
        only: Vec<String>,
        /// Take all of a peer's documents, where a sample is the default.
        #[arg(long)]
        exhaustive: bool,
    },
    /// Measure a release build beside its peers, on loopback. Needs Linux.
    ///
    /// SCHEMAROUTER and SCHEMAROUTER_PEERS mean what they do for `interop`.
    Bench(bench::Bench),
    /// Put many calls through a release build to an upstream that misbehaves. Needs Linux.
    Soak {
        /// How many.
        #[arg(default_value_t = 200_000, value_parser = clap::value_parser!(u32).range(2000..))]
        calls: u32,
    },
    /// The client that the MCP conformance suite starts for each of its scenarios.
    #[command(hide = true)]
    ConformanceClient { url: String },
}

fn main() -> ExitCode {
    let Err(error) = run(Task::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Layers => layers::check(&Workspace::find()?),
        Task::Adversarial { only } => adversarial::run(&Workspace::find()?, only.as_deref()),
        Task::Features => features::check(&Workspace::find()?),
        Task::Semver { record: false } => semver::check(&Workspace::find()?),
        Task::Semver { record: true } => semver::record(&Workspace::find()?),
        Task::Fit { folders } => fit::run(&folders),
        Task::Install => install::everything(&Workspace::find()?),
        Task::Interop { only, exhaustive } => interop::run(&Workspace::find()?, &only, exhaustive),
        Task::Bench(bench) => bench.run(&Workspace::find()?),
        Task::Soak { calls } => soak::run(&Workspace::find()?, calls as usize),
        Task::ConformanceClient { url } => interop::act_as_conformance_client(&url),
    }
}
