//! Files that are kept for a principal, so that their content passes by the model.

use serde_json::{Map, Value, json};
use sr_model::{Call, Error, ErrorCode, Fingerprint, Result};
use sr_runtime::Principal;
use sr_schema::{File, FileOrigin, FileReference};

use crate::dispatch::Context;
use crate::input::invalid;
use crate::{LocalFiles, Reservation, random_token, seconds, to_json};

/// The files that one request has loaded into its calls.
#[derive(Default)]
pub(crate) struct Loaded {
    pub(crate) bytes: usize,
    memory: Option<Reservation>,
}

impl Context {
    /// Gives `{"$file", "name", "media_type", "size"}`.
    pub(crate) async fn put_file(&self, file: File) -> Result<Value> {
        sr_files::within_bound(file.bytes.len())?;
        let (toolbox, handle, about) = (&*self.toolbox.0, random_token()?, file.about());
        let owner = self.principal.as_ref().map(Principal::pseudonym).unwrap_or_default();
        // A store counts lengths, so what it is given may hold no spare capacity.
        let content = Vec::from(file.bytes).into_boxed_slice();
        let pages = vec![vec![to_json(&about).into()], vec![content.into()]];
        let (key, lifetime) = (self.file_key(&handle), seconds(toolbox.settings.file_seconds));
        toolbox
            .lasting
            .results
            .put_pages(&owner, &key, pages, lifetime)
            .await
            .map_err(unavailable)?;
        Ok([("$file".to_owned(), Value::from(handle))].into_iter().chain(about).collect())
    }

    pub(crate) async fn get_file(&self, handle: &str) -> Result<File> {
        let (store, key) = (&self.toolbox.0.lasting.results, self.file_key(handle));
        let unknown = || {
            invalid("the file handle is unknown or has expired".to_owned())
                .with_help("give a `$file` unchanged, or read it again with `as_file`")
        };
        let about = store.get_page(&key, 0).await.map_err(unavailable)?.ok_or_else(unknown)?;
        let about: Map<String, Value> = serde_json::from_slice(&about).map_err(|_| unknown())?;
        let bytes = store.get_page(&key, 1).await.map_err(unavailable)?.ok_or_else(unknown)?;
        let text = |key: &str| Some(about.get(key)?.as_str()?.to_owned());
        let mut file = File::new(bytes);
        (file.name, file.media_type) = (text("name"), text("media_type"));
        Ok(file)
    }

    /// Puts the content of each `$file` and `$path` into the call, so that what is judged and
    /// approved is what is sent.
    pub(crate) async fn load_files(&self, call: &mut Call, loaded: &mut Loaded) -> Result<()> {
        if !FileReference::may_be_in(call) {
            return Ok(());
        }
        Box::pin(self.load_each(call, loaded)).await
    }

    async fn load_each(&self, call: &mut Call, loaded: &mut Loaded) -> Result<()> {
        // The router words and records the refusal of an unknown route.
        let Ok(route) = self.view().route(&call.route) else { return Ok(()) };
        for reference in FileReference::all_in(call, route.endpoint())? {
            if loaded.memory.is_none() {
                let quota = &self.toolbox.0.lasting.loading;
                let place = quota.reserve(self.principal.as_ref(), sr_files::MAX_BYTES).await;
                let message = "too many calls that send files are under way";
                let busy = |_| Error::new(ErrorCode::BudgetExceeded, message);
                loaded.memory = Some(place.map_err(busy)?);
            }
            let file = match &reference.value.origin {
                FileOrigin::Inline(file) => file.clone(),
                FileOrigin::Handle(handle) => self.get_file(handle).await?,
                FileOrigin::Path(path) => self.on_disk(path, LocalFiles::read).await?,
            };
            loaded.bytes += file.bytes.len();
            sr_files::within_bound(loaded.bytes)?;
            reference.fill(call, file);
        }
        Ok(())
    }

    /// Does `work` with a caller's path, on a thread that may block.
    pub(crate) async fn on_disk<T: Send + 'static>(
        &self,
        path: &str,
        work: impl FnOnce(&LocalFiles, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (toolbox, path) = (self.toolbox.clone(), path.to_owned());
        let work = move || work(&toolbox.0.settings.local_files, &path);
        crate::joined(tokio::task::spawn_blocking(work)).await
    }

    fn file_key(&self, handle: &str) -> String {
        Fingerprint::of("file", &json!([self.principal, handle])).to_string()
    }
}

fn unavailable(cause: Error) -> Error {
    tracing::warn!(%cause, "a file was not kept or read");
    Error::new(ErrorCode::StorageFailed, "files cannot be kept or read at present")
}
