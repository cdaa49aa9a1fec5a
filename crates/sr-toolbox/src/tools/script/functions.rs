//! What a script's calls do. Their inputs are read as a model's are, since the engine that sends
//! them is no more trusted.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use indexmap::IndexSet;
use serde_json::{Value, json};
use sr_model::{Call, Error, ErrorCode, Outcome, Result, text};
use sr_runtime::{Approval, ApprovalRequest, Run};
use sr_schema::FileValue;
use sr_script::{Function, Request};

use crate::batch::Staged;
use crate::dispatch::Context;
use crate::handles::Loaded;
use crate::input::Input;
use crate::tools::read::take_delivery;
use crate::tools::{describe, search, take_call};
use crate::{locked, parsed_size, to_json};

const MOST_WARNINGS: usize = 5;
const WARNING_CHARS: usize = 300;
const PREVIEW_CHARS: usize = 100;
const LEAST_FILE_BYTES: usize = 64 << 10;

/// The calls of one script.
pub(super) struct Functions<'a> {
    context: &'a Context,
    /// Makes the reads. It is read-only, and nobody approves for it.
    reading: OnceLock<Run>,
    /// Judges what is staged, and makes no call.
    judging: OnceLock<Run>,
    reads: AtomicU32,
    put_bytes: AtomicUsize,
    stage: Mutex<Stage>,
    warnings: Mutex<IndexSet<String>>,
}

type Arguments = serde_json::Map<String, serde_json::Value>;

#[derive(Default)]
struct Stage {
    /// With their arguments as an approver sees them, by the number of their request, since
    /// checks may end in any order.
    calls: BTreeMap<usize, (Call, Arguments)>,
    /// The memory that they take.
    bytes: usize,
}

impl<'a> Functions<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self {
            context,
            reading: OnceLock::new(),
            judging: OnceLock::new(),
            reads: AtomicU32::new(0),
            put_bytes: AtomicUsize::new(0),
            stage: Mutex::default(),
            warnings: Mutex::default(),
        }
    }

    pub(super) async fn answer(&self, request: Request) -> Result<String> {
        let (context, size) = (self.context, parsed_size(request.input.as_bytes()));
        self.check_memory(size)?;
        let _memory = context.toolbox.0.trees.reserve(context.principal.as_ref(), size).await?;
        let input = Input::parse(&request.input, size).await?;
        match request.function {
            Function::Read => Box::pin(self.read(input)).await,
            Function::Stage => Box::pin(self.stage(input, request.number, size)).await,
            Function::Search => Ok(search::run(context, input).await?.json().to_owned()),
            Function::Describe => Ok(describe::run(context, input).await?.json().to_owned()),
            Function::GetFile => Box::pin(self.get_file(input)).await,
            Function::PutFile => Box::pin(self.put_file(input)).await,
        }
    }

    /// How many reads were made.
    pub(super) fn calls(&self) -> u64 {
        self.reading.get().map_or(0, |run| run.usage().calls)
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        locked(&self.warnings).iter().cloned().collect()
    }

    /// Keeps what was staged, if anything was, and gives `{"batch", "calls"}`.
    pub(super) async fn keep_staged(&self) -> Result<Option<Value>> {
        let staged = std::mem::take(&mut locked(&self.stage).calls);
        if staged.is_empty() {
            return Ok(None);
        }
        let staged: Vec<_> = staged.into_values().collect();
        let previews = previews(&staged);
        let calls = staged.into_iter().map(|(call, _)| call).collect();
        Ok(Some(json!({"batch": Staged::keep(self.context, calls).await?, "calls": previews})))
    }

    async fn read(&self, mut input: Input) -> Result<String> {
        let call = take_call(&mut input)?;
        let delivery = take_delivery(&mut input)?;
        input.finish("read")?;
        let (context, route) = (self.context, call.route.clone());
        let nobody = |_: &ApprovalRequest| Approval::Unanswered;
        let run = self.reading.get_or_init(|| context.run().read_only().approver(nobody).start());
        let answer = context.deliver(run, call, &delivery, &|| self.count_read()).await;
        let answer = answer.map_err(|error| match error.code() {
            ErrorCode::ApprovalRequired => error.with_help("make this call with the `read` tool"),
            _ if context.is_permitted_write(&route) => error.with_help("use `stage`"),
            _ => error,
        })?;
        answer.warnings.iter().for_each(|warning| self.warn(&route, warning));
        // A script sees only the data, and must not take a part for the whole.
        let lacks_records = answer.paging.as_ref().is_some_and(|paging| paging.lacks_records);
        match (answer.paging.and_then(|paging| paging.reason), answer.next_arguments) {
            (Some(reason), _) if lacks_records => {
                let message = format!("`{route}` gave only some of its pages: {reason}");
                let error = Error::new(ErrorCode::LimitExceeded, message);
                return Err(error.with_outcome(Outcome::Applied));
            }
            (Some(reason), _) => self.warn(&route, &reason),
            (None, Some(_)) => self.warn(&route, "there are more pages; `all_pages` reads them"),
            (None, None) => {}
        }
        Ok(answer.data.into_json().into_string())
    }

    async fn get_file(&self, mut input: Input) -> Result<String> {
        let file = self.context.get_file(&input.required_text("file")?).await?;
        Ok(format!("\"{}\"", file.base64()))
    }

    async fn put_file(&self, mut input: Input) -> Result<String> {
        let file = FileValue::read(&input.object("file")?.into())?.inline()?;
        // An empty file still takes a place in the store.
        let size = file.bytes.len().max(LEAST_FILE_BYTES);
        sr_files::within_bound(self.put_bytes.fetch_add(size, Ordering::Relaxed) + size)?;
        Ok(self.context.put_file(file).await?.to_string())
    }

    async fn stage(&self, mut input: Input, number: usize, size: usize) -> Result<String> {
        let mut call = take_call(&mut input)?;
        input.finish("stage")?;
        let mut loaded = Loaded::default();
        self.context.load_files(&mut call, &mut loaded).await?;
        let size = size + loaded.bytes * 2;
        let run = self.judging.get_or_init(|| self.context.run().start());
        let checked = run.check(call.clone()).await?;

        let mut stage = locked(&self.stage);
        self.context.toolbox.check_batch_size(stage.calls.len() + 1)?;
        self.check_memory(stage.bytes + size)?;
        stage.bytes += size;
        stage.calls.insert(number, (call, checked.arguments().clone()));
        Ok("null".to_owned())
    }

    fn count_read(&self) -> Result<()> {
        let most = self.context.toolbox.0.settings.scripts.max_calls;
        if self.reads.fetch_add(1, Ordering::Relaxed) < most {
            return Ok(());
        }
        let message = format!("a script makes at most {most} reads (`gateway.scripts.max_calls`)");
        Err(Error::new(ErrorCode::BudgetExceeded, message))
    }

    fn check_memory(&self, bytes: usize) -> Result<()> {
        if bytes <= self.context.toolbox.0.settings.max_held_bytes {
            return Ok(());
        }
        let message = "the script's arguments take too much memory (`gateway.max_held_bytes`)";
        Err(Error::new(ErrorCode::LimitExceeded, message))
    }

    /// A script gets only a result's data, so its model is told the rest.
    fn warn(&self, route: &str, warning: &str) {
        let mut warnings = locked(&self.warnings);
        if warnings.len() < MOST_WARNINGS {
            warnings.insert(format!("{route}: {}", text::shorten(warning, WARNING_CHARS)));
        }
    }
}

/// One line for each call. `…` at the start stands for the arguments that the call before has too.
fn previews(staged: &[(Call, Arguments)]) -> Vec<String> {
    let befores = [None].into_iter().chain(staged.iter().map(Some));
    let preview =
        |((call, arguments), before): (&(Call, Arguments), Option<&(Call, Arguments)>)| {
            let mut shown = arguments.clone();
            if let Some((earlier, theirs)) = before
                && earlier.route == call.route
                && theirs.keys().eq(arguments.keys())
            {
                shown.retain(|name, value| theirs.get(name) != Some(&*value));
            }
            let same = if shown.len() < arguments.len() { "…" } else { "" };
            format!("{} {same}{}", call.route, text::shorten(&to_json(&shown), PREVIEW_CHARS))
        };
    staged.iter().zip(befores).map(preview).collect()
}

#[cfg(test)]
#[test]
fn a_preview_shows_what_differs_from_the_call_before() {
    let call = |route: &str, id: u8| {
        let call = Call::new(route).arg("repo", "app").arg("id", id);
        (call.clone(), call.arguments)
    };
    assert_eq!(
        previews(&[call("a.close", 1), call("a.close", 2), call("a.open", 2)]),
        [
            r#"a.close {"repo":"app","id":1}"#,
            r#"a.close …{"id":2}"#,
            r#"a.open {"repo":"app","id":2}"#
        ]
    );
}
