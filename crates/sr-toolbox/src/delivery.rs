//! How much of a result is fetched, and where it goes.

use serde_json::{Map, Value};
use sr_model::{Call, Outcome, Result};
use sr_runtime::{Answer, Data, Run};
use sr_schema::File;

use crate::LocalFiles;
use crate::dispatch::Context;
use crate::handles::Loaded;

/// By default one page, which the model is shown.
#[derive(Default)]
pub(crate) struct Delivery {
    pub(crate) all_pages: bool,
    pub(crate) as_file: bool,
    pub(crate) save_to: Option<String>,
}

impl Context {
    /// Makes a call with its files. `charge` may refuse each page before it is asked for.
    pub(crate) async fn deliver(
        &self,
        run: &Run,
        mut call: Call,
        delivery: &Delivery,
        charge: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Answer> {
        let mut loaded = Loaded::default();
        self.load_files(&mut call, &mut loaded).await?;
        if let Some(path) = &delivery.save_to {
            self.on_disk(path, LocalFiles::check_new).await?;
        }
        let fetch = |page| async move {
            charge()?;
            self.answer(run, page).await
        };
        let mut answer = match delivery.all_pages {
            true => Box::pin(run.all_pages_with(call, fetch)).await?,
            false => fetch(call).await?,
        };
        if delivery.as_file || delivery.save_to.is_some() {
            let note = Box::pin(self.put_away(File::take_from(&mut answer), delivery)).await;
            let note = note.map_err(|error| error.with_outcome(Outcome::Applied))?;
            answer.data = Data::Json((&note).into());
        }
        Ok(answer)
    }

    /// Gives what stands for the file in a result.
    async fn put_away(&self, file: File, delivery: &Delivery) -> Result<Value> {
        let mut note = Map::new();
        if let Some(path) = &delivery.save_to {
            let bytes = file.bytes.clone();
            self.on_disk(path, move |files, path| files.create(path, &bytes)).await?;
            note.insert("saved_to".to_owned(), path.as_str().into());
            note.extend(file.about());
        }
        if delivery.as_file
            && let Value::Object(handle) = self.put_file(file).await?
        {
            note.extend(handle);
        }
        Ok(note.into())
    }
}
