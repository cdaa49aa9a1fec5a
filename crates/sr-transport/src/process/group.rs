//! Ends a child together with everything that it started.

#[cfg(not(unix))]
pub(super) use self::alone::Group;
#[cfg(unix)]
pub(super) use self::unix::Group;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::{Child, Command};

    /// Waits for its input to close, which happens when this process ends in any way, even one
    /// that runs no destructor. Then it kills its own group.
    const WATCHDOG: &str = "trap '' TERM; read -r _; kill -s KILL 0";

    /// The process group of one child.
    pub(crate) struct Group {
        id: Option<Pid>,
        /// Leads the group. It is not waited for, so the group's id cannot pass to a stranger.
        _watchdog: Option<Child>,
    }

    impl Group {
        /// On a system without a shell the child leads the group, and only `kill` ends it.
        pub(crate) fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", WATCHDOG]).env_clear().process_group(0);
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            let watchdog = shell.spawn().ok();
            let leader = watchdog.as_ref().and_then(pid);
            let child = command.process_group(Pid::as_raw(leader)).spawn()?;
            let id = leader.or_else(|| pid(&child));
            Ok((child, Self { id, _watchdog: watchdog }))
        }

        pub(crate) fn terminate(&self) {
            if let Some(id) = self.id {
                let _ = kill_process_group(id, Signal::TERM);
            }
        }

        pub(crate) fn kill(&mut self) {
            if let Some(id) = self.id.take() {
                let _ = kill_process_group(id, Signal::KILL);
            }
        }
    }

    fn pid(child: &Child) -> Option<Pid> {
        Pid::from_raw(child.id()?.try_into().ok()?)
    }
}

/// Without process groups, only the child itself is ended.
#[cfg(not(unix))]
mod alone {
    use tokio::process::{Child, Command};

    pub(crate) struct Group;

    impl Group {
        pub(crate) fn spawn(mut command: Command) -> std::io::Result<(Child, Self)> {
            Ok((command.spawn()?, Self))
        }

        pub(crate) fn terminate(&self) {}

        pub(crate) fn kill(&mut self) {}
    }
}
