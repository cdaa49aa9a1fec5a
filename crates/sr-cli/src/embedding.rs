//! Shows on stderr what the embedding model is busy with.

use std::sync::{Arc, Mutex};

use indicatif::{HumanBytes, ProgressBar};
use schemarouter::{Result, RouterBuilder, search::Progress};
use sr_config::Config;

use crate::console;

/// Gives `router` the configured model, if there is one, with a spinner for its slow steps.
pub(crate) fn with_progress(router: RouterBuilder, config: &Config) -> Result<RouterBuilder> {
    let Some(embedder) = config.search.embedder()? else { return Ok(router) };
    let shown = Mutex::<Option<ProgressBar>>::default();
    let embedder = embedder.on_progress(move |progress| {
        let Ok(mut shown) = shown.lock() else { return };
        match unfinished(progress) {
            Some(doing) => shown.get_or_insert_with(|| console::progress("")).set_message(doing),
            None => *shown = None,
        }
    });
    Ok(router.embedder(Arc::new(embedder)))
}

fn unfinished(progress: Progress) -> Option<String> {
    match progress {
        Progress::Downloading { file, received, total } if total != Some(received) => {
            let of = total.map_or(String::new(), |total| format!(" of {}", HumanBytes(total)));
            Some(format!("downloading the model's {file}: {}{of}", HumanBytes(received)))
        }
        Progress::Embedding { done, total } if done < total => {
            Some(format!("embedding the catalogue, once: {done} of {total}"))
        }
        _ => None,
    }
}
