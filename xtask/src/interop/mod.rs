//! The built binary against other people's servers and clients.
//!
//! To add a peer, pin it in `xtask/peers`, write a module with a `run(&Lab)` and list it in `PEERS`.

mod cli;
mod conformance;
mod discovery;
mod fastmcp;
mod gitea;
mod jobs;
mod json_rpc;
mod kubernetes;
mod lab;
mod login;
mod manual;
mod optimade;
mod plugins;
mod postgres;
mod prism;
mod reference_servers;
mod replicas;
mod report;
mod sdk_clients;
mod strawberry;
mod sweep;
mod team;
mod valkey;

use std::sync::Mutex;
use std::{iter, thread};

use anyhow::{Result, anyhow, ensure};

pub(crate) use self::conformance::client::act as act_as_conformance_client;
use self::lab::Lab;
use crate::install::Manager::{self, Conda, Npm, Pip};
use crate::install::Programs;
use crate::workspace::{BINARY_VARIABLE, Workspace};

struct Peer {
    name: &'static str,
    needs: &'static [Manager],
    run: fn(&Lab) -> Result<()>,
}

const PEERS: &[Peer] = &[
    Peer { name: "gitea", needs: &[Conda], run: gitea::run },
    Peer { name: "kubernetes", needs: &[Conda], run: kubernetes::run },
    Peer { name: "gitea-jobs", needs: &[Conda, Pip], run: jobs::run },
    Peer { name: "gitea-login", needs: &[Conda, Npm], run: login::gitea::run },
    Peer { name: "oidc-provider", needs: &[Npm], run: login::oidc::run },
    Peer { name: "prism", needs: &[Npm], run: prism::run },
    Peer { name: "everything", needs: &[Npm], run: reference_servers::everything },
    Peer { name: "filesystem", needs: &[Npm], run: reference_servers::filesystem },
    Peer { name: "fastmcp", needs: &[Pip], run: fastmcp::run },
    Peer { name: "json-rpc", needs: &[Pip], run: json_rpc::run },
    Peer { name: "strawberry", needs: &[Pip], run: strawberry::run },
    Peer { name: "optimade", needs: &[Pip], run: optimade::run },
    Peer { name: "discovery", needs: &[Pip], run: discovery::run },
    Peer { name: "plugins", needs: &[], run: plugins::run },
    Peer { name: "report", needs: &[], run: report::run },
    Peer { name: "conformance-client", needs: &[Npm], run: conformance::client::run },
    Peer { name: "conformance-server", needs: &[Npm, Pip], run: conformance::server::run },
    Peer { name: "sdk-clients", needs: &[Conda, Npm, Pip], run: sdk_clients::run },
    Peer { name: "valkey", needs: &[Conda], run: valkey::run },
    Peer { name: "nginx", needs: &[Conda], run: valkey::restarts::run },
    Peer { name: "postgres", needs: &[Conda, Npm], run: postgres::run },
    Peer { name: "team", needs: &[Conda, Npm], run: team::run },
];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    PEERS.iter().map(|peer| peer.name)
}

pub(crate) fn run(workspace: &Workspace, only: &[String], exhaustive: bool) -> Result<()> {
    let binary = workspace.binary("dev")?;
    let chosen = |peer: &&Peer| only.is_empty() || only.iter().any(|name| name == peer.name);
    let programs = Programs::of(workspace)?;
    for manager in PEERS.iter().filter(chosen).flat_map(|peer| peer.needs) {
        programs.install(*manager)?;
    }
    // A peer spends much of its time waiting, so two run at once.
    let waiting = Mutex::new(PEERS.iter().filter(chosen));
    let take_turns = || -> Result<Vec<_>> {
        let mut failed = Vec::new();
        for peer in iter::from_fn(|| waiting.lock().ok()?.next()) {
            let lab = Lab::new(peer.name, workspace, &binary, exhaustive)?;
            if let Err(error) = (peer.run)(&lab) {
                lab.check("set-up", || Err(error));
            }
            failed.extend((!lab.passed()).then_some(peer.name));
        }
        Ok(failed)
    };
    let (first, second) = thread::scope(|scope| {
        let second = scope.spawn(take_turns);
        (take_turns(), second.join())
    });
    let failed = [first?, second.map_err(|_| anyhow!("a peer's checks panicked"))??].concat();
    ensure!(failed.is_empty(), "checks failed against: {}", failed.join(", "));
    Ok(())
}
