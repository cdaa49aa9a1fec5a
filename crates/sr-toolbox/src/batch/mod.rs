//! Several calls that are judged whole, approved once, and made in order until one fails.

mod staged;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use sr_model::{Call, Error, ErrorCode, Fingerprint, Outcome, Result};
use sr_runtime::{Approval, ApprovalRequest, Failure, Run};

pub(crate) use self::staged::Staged;
use crate::approval::StoredApprovals;
use crate::dispatch::Context;
use crate::handles::Loaded;
use crate::{Question, Reply, Step, Toolbox, to_json};

const LEFT_OUT: &str =
    r#"{"ok":true,"data":null,"warnings":["no room for this result; select fewer `fields`"]}"#;

/// The digests of the calls that an answer covers, and that answer.
type Grant = OnceLock<(Vec<Fingerprint>, Approval)>;

impl Toolbox {
    pub(crate) fn check_batch_size(&self, count: usize) -> Result<()> {
        let most = self.0.settings.max_batch_calls;
        if count <= most {
            return Ok(());
        }
        let message = format!("a batch has at most {most} calls (`gateway.max_batch_calls`)");
        Err(Error::new(ErrorCode::LimitExceeded, message).with_help("split the work into batches"))
    }
}

/// `staged` is where the calls came from, if a script staged them.
pub(crate) async fn write(
    context: Context,
    calls: Vec<Call>,
    staged: Option<Staged>,
) -> Result<Step> {
    context.toolbox.check_batch_size(calls.len())?;
    context.lasting(|context| judge_and_send(context, calls, staged)).await
}

async fn judge_and_send(
    context: Context,
    mut calls: Vec<Call>,
    staged: Option<Staged>,
) -> Result<Step> {
    let mut loaded = Loaded::default();
    for (index, call) in calls.iter_mut().enumerate() {
        context.load_files(call, &mut loaded).await.map_err(|error| numbered(error, index))?;
    }
    let grant = Arc::new(Grant::new());
    let run = context.run().approver(covered_by(Arc::clone(&grant))).start();
    let mut requests = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        requests.push(run.check(call.clone()).await.map_err(|error| numbered(error, index))?);
        // A small call is judged without a wait, and a batch has hundreds.
        tokio::task::yield_now().await;
    }

    let question = Question::batch(requests);
    if let Some(cause) = question.cause() {
        check_credentials(&run, question.calls()).await?;
        let approvals = StoredApprovals::new(&context);
        let (approval, refusal) = match approvals.decide(&question).await {
            Ok(approval) => (approval.clone(), refusal(&question, approval)),
            Err(error) => (Approval::Unanswered, Some(not_asked(&error))),
        };
        if let Some(error) = refusal {
            run.record_refusal(cause, &approval, &error).await;
            let ask = approvals.question.get().map(|asked| Step::Ask(Box::new(asked.clone())));
            return ask.ok_or(error);
        }
        let digests = question.calls().iter().map(ApprovalRequest::digest).collect();
        grant.get_or_init(|| (digests, approval));
    }
    drop(question);

    if let Some(staged) = &staged {
        staged.claim(&context).await?;
    }
    send(&context, &run, calls).await.map(Step::Done)
}

/// Any call that lacks its login would stop the batch, also one that needs no approval itself.
async fn check_credentials(run: &Run, calls: &[ApprovalRequest]) -> Result<()> {
    let mut routes = HashSet::new();
    for (index, call) in calls.iter().enumerate() {
        if routes.insert(call.route()) {
            run.check_credentials(call).await.map_err(|error| numbered(error, index))?;
        }
    }
    Ok(())
}

/// Each call is judged again when its turn comes. One that has changed since, or only now needs
/// approval, is not covered.
fn covered_by(grant: Arc<Grant>) -> impl Fn(&ApprovalRequest) -> Approval {
    move |request| match grant.get() {
        Some((digests, approval)) if digests.contains(&request.digest()) => approval.clone(),
        _ => Approval::Unanswered,
    }
}

fn refusal(question: &Question, approval: Approval) -> Option<Error> {
    Some(match approval {
        Approval::Granted | Approval::GrantedBy { .. } => return None,
        Approval::Refused | Approval::RefusedBy { .. } => {
            Error::new(ErrorCode::ApprovalDenied, "approval for the batch was refused")
        }
        Approval::Pending(id) => question
            .unanswered()
            .with_help(format!("once a person has granted `{id}`, write the same batch again"))
            .with_detail("approval_id", id),
        _ => question.unanswered(),
    })
}

fn not_asked(cause: &Error) -> Error {
    let message = format!("asking for approval of the batch failed: {cause}");
    Error::new(ErrorCode::ApprovalDenied, message)
}

async fn send(context: &Context, run: &Run, calls: Vec<Call>) -> Result<Reply> {
    let (count, mut room) = (calls.len(), context.toolbox.0.settings.max_result_bytes);
    let (mut results, mut stop) = (Vec::new(), None);
    for (index, call) in calls.into_iter().enumerate() {
        match context.answer(run, call).await {
            Ok(answer) => {
                let json = without_empty_members(answer.to_json());
                let fits = room.checked_sub(json.len()).map(|left| room = left).is_some();
                results.push(if fits { json } else { LEFT_OUT.to_owned() });
            }
            Err(error) if index == 0 && error.outcome() == Outcome::NotSent => {
                return Err(numbered(error, index));
            }
            Err(error) => {
                results.push(to_json(&Failure(&error)));
                stop = Some(stopped_at(index, count, &error));
                break;
            }
        }
    }
    let Some(stop) = stop else {
        return Ok(Reply::from_json(format!(r#"{{"ok":true,"results":[{}]}}"#, results.join(","))));
    };
    let skipped = Error::new(ErrorCode::Cancelled, "an earlier call failed");
    results.resize(count, to_json(&Failure(&skipped)));
    let (error, results) = (to_json(&stop), results.join(","));
    Ok(Reply::from_json(format!(r#"{{"ok":false,"error":{error},"results":[{results}]}}"#))
        .failed())
}

/// Over many results, `warnings` and `headers` that say nothing would outweigh the data.
fn without_empty_members(result: String) -> String {
    match result.strip_suffix(r#","warnings":[],"headers":{}}"#) {
        Some(start) => format!("{start}}}"),
        None => result,
    }
}

/// What became of the batch as a whole. Once a call is done, its outcome never invites a repeat.
fn stopped_at(index: usize, count: usize, error: &Error) -> Error {
    let message = format!("call {} of {count} failed, and the batch stopped there", index + 1);
    let stop = Error::new(error.code(), message).with_detail("call", index + 1);
    match index {
        0 => stop.with_outcome(error.outcome()),
        _ => stop.with_outcome(Outcome::Unknown).with_help("the calls before it are done"),
    }
}

pub(crate) fn numbered(error: Error, index: usize) -> Error {
    error.context(format!("call {}", index + 1)).with_detail("call", index + 1)
}
