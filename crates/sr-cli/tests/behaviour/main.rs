//! The command, run as a user runs it.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod adding;
mod calling;
mod console;
mod lock;
mod logging_in;
mod planning;
mod project;
#[cfg(feature = "proposals")]
mod proposing;
mod records;
#[cfg(target_os = "linux")]
mod scripting;
mod searching;
mod serving;
mod usage;
