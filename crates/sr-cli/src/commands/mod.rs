//! One module for each command.

mod add;
mod approvals;
mod call;
mod check;
mod console;
mod demo;
mod describe;
mod eval;
mod explain;
mod inspect;
mod lock;
mod login;
mod plan;
mod planner;
mod plugins;
#[cfg(feature = "proposals")]
mod propose;
mod report;
mod request;
mod run;
mod script;
mod search;
mod serve;
mod trace;
mod trust;

use std::process::ExitCode;

use clap::{CommandFactory, Subcommand};
use schemarouter::Result;

use crate::{App, Cli};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Import, search and call small built-in services on loopback
    Demo,
    /// Write a source into the configuration, and try it
    Add(Box<add::Add>),
    /// Show what the configuration in this folder does, and trust it
    Trust(trust::Trust),
    /// Log in to a source with OAuth, in a browser or with a code
    Login(login::Login),
    /// Forget the login to a source, and revoke its token
    Logout(login::Logout),
    /// List endpoints and the compatibility report
    Inspect(inspect::Inspect),
    /// Find endpoints in plain words
    Search(search::Search),
    /// Measure recall, abstention and latency on a file of your own queries
    Eval(eval::Eval),
    /// Show an endpoint's arguments and fields
    Describe(describe::Describe),
    /// Make one call
    Call(call::Call),
    /// Run JavaScript that reads, and stages writes
    Script(script::Script),
    /// Show the calls that would serve a request in plain words
    Plan(plan::Ask),
    /// Plan a request, and make its calls
    Run(run::Run),
    /// Find sources that fail and rules that match nothing
    Check,
    /// Show which rule decides a call
    Explain(request::Request),
    /// Write the sources' contracts to schemarouter.lock
    Sync,
    /// Compare the sources with the lock; exit 1 on breaking or security changes
    Diff,
    /// Take a source's pending change into the lock
    Accept(lock::Accept),
    /// Offer the sources to an MCP host, on stdio or over HTTP
    Serve(serve::Serve),
    /// List, grant or refuse parked calls
    Approvals(approvals::Approvals),
    /// Open approvals, logins, activity and sources in a browser
    Console(console::Console),
    /// Read recorded runs and audit records
    Trace(trace::Trace),
    /// Write one HTML page of the catalogue, policy, drift and runs
    Report(report::Report),
    /// Draft a source from a documentation page, and approve the draft
    #[cfg(feature = "proposals")]
    Propose(propose::Propose),
    /// List the installed plugins, without running any
    Plugins(plugins::Plugins),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub(crate) async fn run(self, app: &App) -> Result<ExitCode> {
        match self {
            Self::Demo => demo::run(app).await?,
            Self::Add(command) => command.run(app).await?,
            Self::Trust(command) => return command.run(app).await,
            Self::Login(command) => command.run(app).await?,
            Self::Logout(command) => command.run(app).await?,
            Self::Inspect(command) => return command.run(app).await,
            Self::Search(command) => command.run(app).await?,
            Self::Eval(command) => command.run(app).await?,
            Self::Describe(command) => command.run(app).await?,
            Self::Call(command) => command.run(app).await?,
            Self::Script(command) => return command.run(app).await,
            Self::Plan(command) => command.show(app).await?,
            Self::Run(command) => return command.run(app).await,
            Self::Check => return check::run(app).await,
            Self::Explain(request) => explain::run(app, &request).await?,
            Self::Sync => return lock::sync(app).await,
            Self::Diff => return lock::diff(app).await,
            Self::Accept(command) => command.run(app).await?,
            Self::Serve(command) => command.run(app).await?,
            Self::Approvals(command) => command.run(app).await?,
            Self::Console(command) => command.run(app).await?,
            Self::Trace(command) => command.run(app).await?,
            Self::Report(command) => command.run(app).await?,
            #[cfg(feature = "proposals")]
            Self::Propose(command) => return command.run(app).await,
            Self::Plugins(command) => return command.run(app),
            Self::Completions { shell } => completions(app, shell),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn completions(app: &App, shell: clap_complete::Shell) {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "schemarouter", &mut script);
    let script = String::from_utf8_lossy(&script);
    app.console.result(&script, || script.to_string());
}

/// The exit status of a command that printed its result, and may have found something wrong.
fn status(all_well: bool) -> ExitCode {
    if all_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
