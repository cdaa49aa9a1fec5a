//! The `script` tool.

mod functions;

use serde_json::{Map, Value, json};
use sr_model::{Error, ErrorCode, Result};
use sr_resolve::parse_json;
use sr_script::{Ended, Engine};

use self::functions::Functions;
use super::{local_tool, string};
use crate::dispatch::Context;
use crate::input::Input;
use crate::quota::Quota;
use crate::{Definition, Reply, ToolboxSettings};

pub(super) const NAME: &str = "script";

/// A quota counts bytes, and each script counts as this many.
const PLACE_BYTES: usize = 1 << 20;

const ABOUT: &str = "Run JavaScript to filter, sum, join or search results without reading them, or \
to prepare many writes. It changes nothing. `code` is the body of an async function; return a small \
value. Await these:
read(route, args?, {fields, all_pages, as_file}) gives the data
stage(route, args?, {fields, content_type}) queues a write; then give `staged.batch` to `write`
search(query), describe(route)
files.text(file), files.bytes(file), files.put(textOrBytes, {name, media_type})
Also console.log, atob, btoa, TextEncoder, TextDecoder; no fetch, imports or timers. Failures throw, \
with `code`. Integers beyond 2^53 are BigInt. Example:
const all = await read('git.listIssues', {}, {all_pages: true});
for (const i of all) if (i.stale) await stage('git.closeIssue', {id: i.id}, {fields: ['id']});
return all.length";

pub(super) fn definition(settings: &ToolboxSettings) -> Option<Definition> {
    let tool = || local_tool(NAME, ABOUT, json!({"code": string("JavaScript")}), "code");
    let is_offered = settings.script_engine.is_some() && settings.scripts.are_usable();
    is_offered.then(|| Definition { is_local: false, ..tool() })
}

/// Room for the scripts that may run at once.
pub(crate) fn places(settings: &ToolboxSettings) -> Quota {
    Quota::new(usize::from(settings.scripts.max_running.get()).saturating_mul(PLACE_BYTES))
}

pub(super) async fn run(context: &Context, mut input: Input) -> Result<Reply> {
    let toolbox = &*context.toolbox.0;
    let engine = engine(&toolbox.settings)?;
    let code = input.required_text("code")?;
    input.finish(NAME)?;

    let functions = Functions::new(context);
    let work = async {
        let place = toolbox.scripts.reserve(context.principal.as_ref(), PLACE_BYTES).await;
        let _place = place.map_err(|error| {
            let message = "too many scripts are running (`gateway.scripts.max_running`)";
            Error::new(error.code(), message).with_help("try again later")
        })?;
        Ok(engine.run(code, &toolbox.settings.scripts, |request| functions.answer(request)).await)
    };
    let cancelled = context.cancelled.clone().unwrap_or_default();
    let ended: Option<Result<Ended>> = cancelled.run_until_cancelled(Box::pin(work)).await;
    let Ended { result, logs, .. } =
        ended.ok_or_else(|| Error::new(ErrorCode::Cancelled, "the script was cancelled"))??;

    let finish = async {
        let data = returned(&result?, toolbox.settings.max_result_bytes)?;
        Ok::<_, Error>((data, functions.keep_staged().await?))
    };
    let (outcome, mut reply) = (finish.await, Map::new());
    let mut put = |name: &str, value| reply.insert(name.to_owned(), value);
    let is_ok = outcome.is_ok();
    put("ok", json!(is_ok));
    let staged = match outcome {
        Ok((data, staged)) => {
            put("data", data);
            staged
        }
        Err(error) => {
            put("error", json!(error));
            None
        }
    };
    put("calls", json!(functions.calls()));
    put("logs", json!(logs));
    let warnings = Some(functions.warnings()).filter(|all| !all.is_empty()).map(Value::from);
    for (name, value) in [("warnings", warnings), ("staged", staged)] {
        reply.extend(value.map(|value| (name.to_owned(), value)));
    }
    let reply = Reply::success(&reply);
    Ok(if is_ok { reply } else { reply.failed() })
}

fn engine(settings: &ToolboxSettings) -> Result<&Engine> {
    let off = |help| Error::new(ErrorCode::Unsupported, "scripts are off").with_help(help);
    match &settings.script_engine {
        Some(engine) if settings.scripts.enabled => Ok(engine),
        Some(_) => Err(off("`gateway.scripts: true` turns them on")),
        None => Err(off("this program has set no `script_engine`")),
    }
}

fn returned(json: &str, max_bytes: usize) -> Result<Value> {
    if json.len() > max_bytes {
        let size = json.len();
        let message = format!(
            "the script returned {size} bytes, and may return {max_bytes} \
             (`gateway.max_result_bytes`)"
        );
        return Err(Error::new(ErrorCode::LimitExceeded, message)
            .with_help("return less, or keep it with `files.put`"));
    }
    let failed = |message: String| Error::new(ErrorCode::ScriptFailed, message);
    let parsed = parse_json(json.as_bytes())
        .map_err(|cause| failed(format!("what the script returned cannot be read: {cause}")))?;
    match parsed.oversized_integers.is_empty() {
        true => Ok(parsed.value),
        false => Err(failed("the script returned an integer beyond 64 bits".to_owned())
            .with_help("return it as a string")),
    }
}
