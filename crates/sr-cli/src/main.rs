//! The `schemarouter` command: arguments in, text out. It knows no rule of its own.

mod commands;
mod configure;
mod console;
#[cfg(feature = "embeddings")]
mod embedding;
mod memory;
mod options;
mod prompt;
mod runtime;
mod service;
mod setup;

use std::process::ExitCode;

use clap::Parser;
use schemarouter::{ErrorCode, Result};

use crate::{commands::Command, console::Console, setup::App};

/// Search and call APIs behind a local policy: OpenAPI, GraphQL, MCP and more
#[derive(Parser)]
#[command(name = "schemarouter", version, max_term_width = 100)]
#[command(after_help = "Examples:
  schemarouter demo
  schemarouter search 'status of an order' --source shop=openapi.yaml
  schemarouter add shop https://shop.example/openapi.json
  schemarouter call shop.getOrder id=7 --fields 'status,lines[].sku'

Exit status: 0 success, 1 refused or failed, 2 wrong usage or configuration")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: options::Options,
}

fn main() -> ExitCode {
    let script_engine = sr_script::Engine::embedded();
    let Cli { command, options } = Cli::try_parse().unwrap_or_else(|error| exit_for_usage(&error));
    let app = App::new(options, script_engine);
    let status = run(command, &app).unwrap_or_else(|error| {
        app.console.failure(&error);
        ExitCode::from(if error.code() == ErrorCode::InvalidConfig { 2 } else { 1 })
    });
    console::lost_output().map_or(status, |cause| {
        console::note(format_args!("cannot write the result: {cause}"));
        ExitCode::FAILURE
    })
}

fn run(command: Command, app: &App) -> Result<ExitCode> {
    let status = runtime::run(async {
        let status = command.run(app).await;
        app.shutdown().await;
        sr_login::finish_refreshes().await;
        status
    });
    status.map_err(|cause| setup::local_failure("start", &cause))?
}

fn exit_for_usage(error: &clap::Error) -> ! {
    if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        Console { json: true }.failure(&setup::usage(error.to_string().trim()));
    }
    error.exit()
}
