//! Scripts whose calls are answered by a small stand-in for a toolbox.

use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_script::{Ended, Engine, Request, ScriptSettings};

pub(crate) fn engine() -> Engine {
    Engine::program(env!("CARGO_BIN_EXE_schemarouter_script"))
}

pub(crate) fn settings(mut changes: Value) -> ScriptSettings {
    changes["allow_unconfined"] = json!(!cfg!(target_os = "linux"));
    serde_json::from_value(changes).unwrap()
}

pub(crate) async fn run(code: &str) -> Ended {
    engine().run(code.to_owned(), &settings(json!({})), echo).await
}

/// Answers with the call's own input. The route `fail` is an upstream's refusal.
pub(crate) async fn echo(request: Request) -> Result<String> {
    match request.input.contains(r#""route":"fail""#) {
        true => Err(Error::new(ErrorCode::UpstreamError, "no").with_outcome(Outcome::Rejected)),
        false => Ok(request.input),
    }
}
