//! Drives the engine. What a script sees is in `prelude.js`.

use base64::prelude::{BASE64_STANDARD, Engine};
use rquickjs::context::EvalOptions;
use rquickjs::context::intrinsic::{Date, Eval, Json, MapSet, Promise, RegExp, TypedArrays};
use rquickjs::{Context, Ctx, Error, Function, Object, Runtime, Value};

use super::{receive, send};
use crate::message::{Message, Start};

/// Without proxies, weak references, a fine clock or a module loader, which no job needs.
type Language = (Date, Eval, Json, MapSet, Promise, RegExp, TypedArrays);

const PRELUDE: &str = include_str!("prelude.js");
/// Well within a main thread's stack: 1 MiB on Windows, and 8 MiB elsewhere.
const MAX_STACK_BYTES: usize = if cfg!(windows) { 512 << 10 } else { 2 << 20 };

/// Fails with the message to send if the prelude could not say how the script ended.
pub(super) fn run(start: &Start) -> Result<(), Message> {
    let runtime = Runtime::new().map_err(|_| Message::OutOfMemory)?;
    let context = Context::custom::<Language>(&runtime).map_err(|_| Message::OutOfMemory)?;
    runtime.set_memory_limit(start.max_memory_bytes);
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(note_rejection)));
    let ended = context.with(|ctx| drive(&ctx, &start.code).map_err(|error| report(&ctx, &error)));
    // The process ends now, which is quicker than freeing each value.
    std::mem::forget((context, runtime));
    ended
}

fn drive(ctx: &Ctx<'_>, code: &str) -> rquickjs::Result<()> {
    let natives = (
        Function::new(ctx.clone(), send)?,
        Function::new(ctx.clone(), text_to_base64)?,
        Function::new(ctx.clone(), base64_to_text)?,
    );
    let prelude: Object<'_> = compile(ctx, "prelude", PRELUDE)?.call(natives)?;
    let function = |name: &str| prelude.get::<_, Function<'_>>(name);
    // The script starts on line 1, so that errors name its own lines.
    match compile(ctx, "script", &format!("(async function () {{{code}\n}})")) {
        Ok(script) => function("start")?.call::<_, ()>((script,))?,
        Err(Error::Exception) => function("fail")?.call::<_, ()>((ctx.catch(),))?,
        Err(other) => return Err(other),
    }
    loop {
        // A promise's job keeps a script's errors in the promise, and fails only for memory.
        ctx.drain_jobs().map_err(|_| Error::Allocation)?;
        if !function("pause")?.call::<_, bool>(())? {
            return Ok(());
        }
        function("answer")?.call::<_, ()>((receive(),))?;
    }
}

fn compile<'js>(ctx: &Ctx<'js>, name: &str, source: &str) -> rquickjs::Result<Function<'js>> {
    let mut options = EvalOptions::default();
    (options.filename, options.strict) = (Some(name.to_owned()), false);
    ctx.eval_with_options(source, options)
}

fn note_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, is_handled: bool) {
    let note = ctx.globals().get::<_, Function<'js>>("__noteRejection");
    if note.and_then(|note| note.call::<_, ()>((promise, reason, is_handled))).is_err() {
        ctx.catch();
    }
}

fn report(ctx: &Ctx<'_>, error: &Error) -> Message {
    // Without memory for an error, the engine throws `null`.
    let message = match error {
        Error::Exception => ctx.catch().as_exception().and_then(|thrown| thrown.message()),
        Error::Allocation => None,
        other => Some(other.to_string()),
    };
    match message.filter(|message| message != "out of memory") {
        Some(message) => Message::Threw { message, line: None, call: None },
        None => Message::OutOfMemory,
    }
}

fn text_to_base64(text: String) -> String {
    BASE64_STANDARD.encode(text)
}

fn base64_to_text(base64: String) -> String {
    String::from_utf8_lossy(&BASE64_STANDARD.decode(base64).unwrap_or_default()).into_owned()
}
