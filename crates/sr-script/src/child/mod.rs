//! The child's side: it confines itself, and only then starts the engine.

mod confine;
mod quickjs;

use std::io::{self, Write};

use serde_json::json;

use crate::message::{Message, Start};

/// Runs the one script that the parent sends.
pub(crate) fn serve() -> ! {
    let Ok(start) = serde_json::from_str::<Start>(&receive()) else { std::process::exit(2) };
    let failure = match confine::confine(start.max_seconds) {
        Err(reason) if !start.allow_unconfined => Some(Message::Unconfined(reason.to_string())),
        Ok(()) | Err(_) => quickjs::run(&start).err(),
    };
    if let Some(failure) = failure {
        send(json!(failure).to_string());
    }
    std::process::exit(0)
}

/// Exits if the parent has gone.
fn send(mut line: String) {
    line.push('\n');
    if io::stdout().write_all(line.as_bytes()).is_err() {
        std::process::exit(1);
    }
}

/// Exits if the parent has gone.
fn receive() -> String {
    match io::stdin().lines().next() {
        Some(Ok(line)) => line,
        None | Some(Err(_)) => std::process::exit(1),
    }
}
