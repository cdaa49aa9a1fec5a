//! The system's limit on open files, which connections must not use up.

/// Raises this process's soft limit on open files to 10,240, or as far as its hard limit allows.
///
/// A gateway gives at most half of the limit to its hosts' connections, so under the usual 1,024 it
/// could not have the default `max_connections`. Call it before serving.
pub fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        /// macOS allows no more, whatever the hard limit says.
        const WANTED: u64 = 10_240;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let wanted = maximum.map_or(WANTED, |hard| hard.min(WANTED));
        if current.is_some_and(|soft| soft < wanted) {
            let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
        }
    }
}

/// At most `wanted`, and few enough to leave as many descriptors for sources and stores.
pub(super) fn connections_allowed(wanted: usize) -> usize {
    let allowed = open_file_limit().map_or(wanted, |limit| wanted.min(limit / 2));
    if allowed < wanted {
        tracing::warn!(allowed, "`ulimit -n` is too low for `gateway.max_connections`");
    }
    allowed
}

#[cfg(unix)]
fn open_file_limit() -> Option<usize> {
    rustix::process::getrlimit(rustix::process::Resource::Nofile).current?.try_into().ok()
}

#[cfg(not(unix))]
fn open_file_limit() -> Option<usize> {
    None
}
