//! What every command starts from: options, a console, and the configured router.

use std::{cell::RefCell, io};

use schemarouter::{Error, ErrorCode, Result, Router, Run};
use sr_config::{Config, Records};
use sr_script::Engine;

use crate::{
    console::{self, Console},
    options::Options,
    prompt::TerminalApprover,
};

/// One invocation of the command.
pub(crate) struct App {
    pub(crate) options: Options,
    pub(crate) console: Console,
    pub(crate) script_engine: Engine,
    opened: RefCell<Vec<(Router, Records)>>,
}

/// The sources that a command needs. Others are not fetched or started.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    All,
    /// The source that a route or a name belongs to.
    SourceOf(&'a str),
}

impl App {
    pub(crate) fn new(options: Options, script_engine: Engine) -> Self {
        let console = Console { json: options.json };
        Self { console, options, script_engine, opened: RefCell::default() }
    }

    /// The configured router, with the wanted sources imported.
    pub(crate) async fn open(&self, wanted: Wanted<'_>) -> Result<Router> {
        self.open_with(&self.options.load_config()?, wanted).await
    }

    /// Like [`App::open`], for a command that has loaded the configuration itself.
    pub(crate) async fn open_with(&self, config: &Config, wanted: Wanted<'_>) -> Result<Router> {
        let router = self.import(config, wanted).await?;
        warn_of_unreviewed(config, &router);
        Ok(router)
    }

    /// Like [`App::open_with`], for a command that reports drift itself.
    pub(crate) async fn import(&self, config: &Config, wanted: Wanted<'_>) -> Result<Router> {
        let router = self.router(config)?;
        self.close_on_exit(router.clone(), config.records()?);
        let is_wanted = |name: &str| match wanted {
            Wanted::All => true,
            Wanted::SourceOf(route) => route.split('.').next() == Some(name),
        };
        let progress = console::progress("importing");
        let done = |name: &str| progress.set_message(format!("importing ({name} is done)"));
        config.import(&router, is_wanted, done).await;
        Ok(router)
    }

    /// The configured router, with no source yet.
    pub(crate) fn router(&self, config: &Config) -> Result<Router> {
        let router = config.router()?;
        #[cfg(feature = "embeddings")]
        let router = crate::embedding::with_progress(router, config)?;
        router.build()
    }

    /// Hands a router and its records to [`App::shutdown`].
    pub(crate) fn close_on_exit(&self, router: Router, records: Records) {
        self.opened.borrow_mut().push((router, records));
    }

    /// A run for the command line's principal, which asks for approvals on the terminal.
    pub(crate) fn start_run(&self, router: &Router) -> Run {
        self.prepare_run(router).start()
    }

    /// [`App::start_run`], before it starts.
    pub(crate) fn prepare_run(&self, router: &Router) -> schemarouter::RunBuilder {
        let run = router.run().principal(self.options.principal());
        match TerminalApprover::if_attended() {
            Some(approver) => run.approver(approver),
            None => run,
        }
    }

    /// Ends the connections and child processes of every router, and keeps its last events.
    pub(crate) async fn shutdown(&self) {
        for (router, records) in self.opened.take() {
            router.shutdown().await;
            if let Some(cause) = router.audit_status().and_then(|status| status.last_error) {
                console::warn(format_args!("an audit record was not kept: {cause}"));
            }
            records.flush().await.unwrap_or_else(console::warn);
        }
    }
}

fn warn_of_unreviewed(config: &Config, router: &Router) {
    for name in router.drift().into_iter().map(|drift| drift.tool) {
        let state = match config.lock.as_ref().is_some_and(|lock| lock.is_foreign(&name)) {
            true => "differs from a lock that you have not trusted, and is suspended",
            false => "has changed, and keeps its locked contract",
        };
        console::warn(format_args!("`{name}` {state}; see `schemarouter diff`"));
    }
    for (name, cause) in router.unread() {
        console::warn(format_args!("`{name}` cannot be read, and runs from the lock: {cause}"));
    }
    let Some(lock) = config.lock.as_ref().filter(|lock| lock.path().exists()) else { return };
    for tool in router.tools().iter().filter(|tool| lock.contract(tool.name()).is_none()) {
        console::warn(format_args!(
            "`{}` is not in the lock file; `schemarouter sync` adds it",
            tool.name()
        ));
    }
}

/// Warns about each source that failed, or fails if no other is left.
pub(crate) fn report_failures(router: &Router) -> Result<()> {
    let mut failures = router.failures();
    let fatal = if router.tools().is_empty() { failures.pop() } else { None };
    for (name, error) in failures {
        console::warn(format_args!("source `{name}` is left out: {error}"));
    }
    fatal.map_or(Ok(()), |(_, error)| Err(error))
}

/// A mistake in the command line.
pub(crate) fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}

/// Something on this machine that did not work.
pub(crate) fn local_failure(action: &str, error: &io::Error) -> Error {
    Error::new(ErrorCode::StorageFailed, format!("cannot {action}: {error}"))
}
