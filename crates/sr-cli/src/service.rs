//! What a process that keeps running needs: signals and a log.

use sr_gateway::LogLevel;
use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

pub(crate) use self::signal::Signal;

const BUFFERED_LINES: usize = 4096;

/// Writes JSON lines to stderr. If nobody reads it, lines are dropped and no call is held up.
pub(crate) fn start_log(level: LogLevel) -> WorkerGuard {
    let level = match level {
        LogLevel::Off => LevelFilter::OFF,
        LogLevel::Warn => LevelFilter::WARN,
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Debug => LevelFilter::DEBUG,
    };
    // Only our own events: those of libraries may quote messages.
    let ours = Targets::new().with_target("schemarouter", level).with_target("sr_", level);
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(BUFFERED_LINES)
        .finish(std::io::stderr());
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    let log = tracing_subscriber::registry().with(ours).with(lines.with_writer(writer));
    let _only_fails_if_set = tracing::subscriber::set_global_default(log);
    guard
}

#[cfg(unix)]
mod signal {
    use futures::future::select_all;
    use schemarouter::Result;
    use tokio::signal::unix::{self, SignalKind};

    use crate::setup::local_failure;

    /// Signals that are caught from the moment this is made.
    pub(crate) struct Signal(Vec<unix::Signal>);

    impl Signal {
        pub(crate) fn stop() -> Result<Self> {
            Self::of(&[SignalKind::interrupt(), SignalKind::terminate()])
        }

        pub(crate) fn reload() -> Result<Self> {
            Self::of(&[SignalKind::hangup()])
        }

        fn of(kinds: &[SignalKind]) -> Result<Self> {
            let signals: std::io::Result<_> = kinds.iter().copied().map(unix::signal).collect();
            signals.map(Self).map_err(|cause| local_failure("catch signals", &cause))
        }

        pub(crate) async fn received(&mut self) {
            select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
        }
    }
}

#[cfg(not(unix))]
mod signal {
    use schemarouter::Result;

    /// Ctrl-C stops the process, and nothing asks for a reload.
    pub(crate) struct Signal {
        is_ctrl_c: bool,
    }

    impl Signal {
        pub(crate) fn stop() -> Result<Self> {
            Ok(Self { is_ctrl_c: true })
        }

        pub(crate) fn reload() -> Result<Self> {
            Ok(Self { is_ctrl_c: false })
        }

        pub(crate) async fn received(&mut self) {
            if !self.is_ctrl_c || tokio::signal::ctrl_c().await.is_err() {
                std::future::pending().await
            }
        }
    }
}
