//! Downloads a model's files from Hugging Face or a mirror.

use std::{
    env, fmt,
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use sr_model::{Error, Result, Url};
use sr_transport::{Client, Redirects, Request, StatusCode};
use tokio::{fs, io::AsyncWriteExt};

use crate::{
    Progress,
    model::{self, OPTIONAL_FILES, REQUIRED_FILES},
    progress::Reporter,
    storage_failed, unusable,
};

const MAX_FILE_BYTES: usize = 2 << 30;
const SILENCE: Duration = Duration::from_secs(120);

/// Where models come from, and how.
#[derive(Default)]
pub(crate) struct Hub {
    pub(crate) endpoint: Option<Url>,
    pub(crate) client: Option<Client>,
}

impl Hub {
    /// The folder under `models` that holds the model, downloaded now if it is not there yet.
    ///
    /// The folder appears whole or not at all, so that a broken download leaves nothing behind.
    pub(crate) async fn fetch(
        &self,
        repository: &Repository,
        models: &Path,
        report: &Reporter,
    ) -> Result<PathBuf> {
        let folder = models.join(&repository.0);
        if folder.is_dir() {
            return Ok(folder);
        }
        let parent = folder.parent().unwrap_or(models);
        let failed = |cause| storage_failed(parent, cause);
        fs::create_dir_all(parent).await.map_err(failed)?;
        let draft = tempfile::tempdir_in(parent).map_err(failed)?;
        let download = Download {
            client: self.client.clone().map_or_else(|| Client::builder().build(), Ok)?,
            base: format!("{}/{repository}/resolve/main", self.endpoint().trim_end_matches('/')),
            folder: draft.path(),
            report,
        };
        for file in REQUIRED_FILES.into_iter().chain(OPTIONAL_FILES) {
            download.file(file).await.map_err(|error| error.context(file))?;
            if file == model::CONFIG {
                // The weights are large, so first see that they can be used.
                model::architecture(draft.path())?;
            }
        }
        match fs::rename(draft.path(), &folder).await {
            // Another process may have been quicker.
            Err(cause) if !folder.is_dir() => Err(failed(cause)),
            _ => Ok(folder),
        }
    }

    fn endpoint(&self) -> String {
        let chosen = self.endpoint.as_ref().map(|url| url.as_str().to_owned());
        let from_environment = || env::var("HF_ENDPOINT").ok().filter(|url| !url.is_empty());
        chosen.or_else(from_environment).unwrap_or_else(|| "https://huggingface.co".to_owned())
    }
}

struct Download<'a> {
    client: Client,
    base: String,
    folder: &'a Path,
    report: &'a Reporter,
}

impl Download<'_> {
    async fn file(&self, file: &'static str) -> Result<()> {
        let request = Request::get(&Url::parse(&format!("{}/{file}", self.base))?)
            .redirects(Redirects::AnyOrigin(5))
            .idle_timeout(SILENCE)
            .max_bytes(MAX_FILE_BYTES);
        let reply = self.client.stream(request).await?;
        if reply.status() == StatusCode::NOT_FOUND && OPTIONAL_FILES.contains(&file) {
            return Ok(());
        }
        let help = "check the model's name, or download it yourself and give its folder";
        let mut reply = reply.success().await.map_err(|error| error.with_help(help))?;

        let path = self.folder.join(file);
        let failed = |cause| storage_failed(&path, cause);
        fs::create_dir_all(path.parent().unwrap_or(self.folder)).await.map_err(failed)?;
        let mut output = fs::File::create(&path).await.map_err(failed)?;
        let (mut received, total) = (0, reply.remaining());
        while let Some(chunk) = reply.chunk().await? {
            output.write_all(&chunk).await.map_err(failed)?;
            received += chunk.len() as u64;
            (self.report)(Progress::Downloading { file, received, total });
        }
        output.flush().await.map_err(failed)?;
        output.sync_all().await.map_err(failed)
    }
}

/// `owner/name`, known to be safe in a URL and in a path.
#[derive(Debug)]
pub(crate) struct Repository(String);

impl FromStr for Repository {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        if text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
            return Ok(Self(text.to_owned()));
        }
        Err(unusable(format_args!(
            "the embedding model {text:?} is neither a folder nor a Hugging Face `owner/name`"
        )))
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
