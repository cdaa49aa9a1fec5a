//! Batches that a script has staged: kept for their principal, for a while, and for one run.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sr_model::{Call, Error, ErrorCode, Fingerprint, Result};
use sr_ports::stores::{Charge, Charged};
use sr_runtime::Principal;

use crate::dispatch::Context;
use crate::input::invalid;
use crate::{Reservation, parsed_size, random_token, seconds, to_json};

/// How much longer than its batch the mark of a run lasts. It covers a batch that is loaded just
/// before it expires.
const MARK_MARGIN: Duration = Duration::from_secs(3600);

/// A batch that has been loaded, and has not yet run.
pub(crate) struct Staged {
    key: String,
    lifetime: Duration,
    _memory: Reservation,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    seconds: u64,
    calls: Vec<Call>,
}

impl Staged {
    /// Gives the batch's id.
    pub(crate) async fn keep(context: &Context, calls: Vec<Call>) -> Result<String> {
        let (toolbox, id) = (&*context.toolbox.0, random_token()?);
        let lifetime = seconds(toolbox.settings.batch_seconds);
        let page = to_json(&Stored { seconds: lifetime.as_secs(), calls });
        let owner = context.principal.as_ref().map(Principal::pseudonym).unwrap_or_default();
        let (store, key) = (&toolbox.lasting.results, key(context, &id));
        let kept = store.put_pages(&owner, &key, vec![vec![page.into()]], lifetime).await;
        kept.map(|()| id).map_err(unavailable)
    }

    pub(crate) async fn load(context: &Context, id: &str) -> Result<(Self, Vec<Call>)> {
        let (toolbox, key) = (&*context.toolbox.0, key(context, id));
        let unknown = || {
            invalid("the batch is unknown or has expired".to_owned())
                .with_help("give a script's `staged.batch` unchanged, or stage the calls again")
        };
        let page = toolbox.lasting.results.get_page(&key, 0).await.map_err(unavailable)?;
        let page = page.ok_or_else(unknown)?;
        let _memory = toolbox.trees.reserve(context.principal.as_ref(), parsed_size(&page)).await?;
        let Stored { seconds, calls } = serde_json::from_slice(&page).map_err(|_| unknown())?;
        let staged = Self { key, lifetime: Duration::from_secs(seconds), _memory };
        // Only looks, so that nobody is asked about a batch that has run.
        staged.count_runs(context, 0).await.map(|()| (staged, calls))
    }

    /// Succeeds once for each batch, however many callers and replicas try.
    pub(super) async fn claim(&self, context: &Context) -> Result<()> {
        self.count_runs(context, 1).await
    }

    async fn count_runs(&self, context: &Context, runs: u64) -> Result<()> {
        let window = self.lifetime.saturating_add(MARK_MARGIN);
        let charge = [Charge::new(format!("batch:{}", self.key), runs, runs, window)];
        match context.toolbox.0.lasting.counters.charge(&charge).await.map_err(unavailable)? {
            Charged::Accepted => Ok(()),
            Charged::Refused { .. } => {
                Err(invalid("the batch has been started before, and never runs twice".to_owned())
                    .with_help("read what it has changed, and stage only what is left"))
            }
        }
    }
}

fn key(context: &Context, id: &str) -> String {
    Fingerprint::of("staged batch", &json!([context.principal, id])).to_string()
}

fn unavailable(cause: Error) -> Error {
    tracing::warn!(%cause, "a staged batch was not kept or read");
    Error::new(ErrorCode::StorageFailed, "staged batches cannot be kept or read at present")
}
