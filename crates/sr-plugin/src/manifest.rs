//! What a plugin says about itself before it runs.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sr_model::{ErrorCode, Limits, Result, ToolSpec};
use sr_resolve::Document;
use sr_transport::process::Program;

use crate::invalid_config;

/// The version of the format, which a manifest states as `manifest`.
const VERSION: u64 = 1;
const MAX_BYTES: u64 = 64 << 10;
const KEYS: [&str; 7] =
    ["manifest", "name", "role", "package", "version", "description", "command"];

/// A plugin's `plugin.yaml`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The name by which it is loaded.
    pub name: String,
    /// What it can be loaded as.
    pub role: Role,
    /// The package that ships it.
    pub package: String,
    /// That package's version.
    pub version: String,
    /// What it is for.
    pub description: String,
    /// Its program, and that program's arguments.
    pub command: Vec<String>,
    /// Where the manifest is.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
}

/// What a plugin can be loaded as.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// It describes endpoints and serves their calls.
    Adapter,
    /// It picks among the candidates of a plan.
    Backend,
}

impl Manifest {
    /// Reads the manifest at an absolute `path`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let document = load(path)?;
        check_keys(&document)?;
        let text = |key| member::<String>(&document, key, "text; put a number in quotes");
        let manifest = Self {
            name: text("name")?,
            role: member(&document, "role", "`adapter` or `backend`")?,
            package: text("package")?,
            version: text("version")?,
            description: member::<Option<_>>(&document, "description", "text")?.unwrap_or_default(),
            command: member(&document, "command", "a list of a program and its arguments")?,
            path: path.to_owned(),
        };
        let fault = |pointer, message| Err(document.error_at(pointer, invalid_config(message)));
        if ToolSpec::check_name(&manifest.name).is_err() {
            return fault("/name", "a name has only letters, digits, `_` and `-`");
        }
        if manifest.command.first().is_none_or(String::is_empty) {
            return fault("/command", "`command` names no program");
        }
        Ok(manifest)
    }

    /// It runs in its own folder, where a program that is given as a path is looked for.
    pub(crate) fn program(&self) -> Program {
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut words = self.command.iter();
        let program = match words.next().map(Path::new) {
            Some(path) if path.components().count() > 1 => folder.join(path),
            name => name.map(Path::to_owned).unwrap_or_default(),
        };
        Program::new(program).args(words).current_dir(folder)
    }
}

fn load(path: &Path) -> Result<Document> {
    let name = path.display().to_string();
    let unreadable = |cause: std::io::Error| {
        invalid_config(format!("cannot read {name}: {cause}")).with_source(cause)
    };
    if path.metadata().map_err(unreadable)?.len() > MAX_BYTES {
        return Err(invalid_config(format!("{name}: a manifest has at most {MAX_BYTES} bytes")));
    }
    Document::parse(&name, std::fs::read(path).map_err(unreadable)?, &Limits::STRICT)
        .map_err(|error| error.with_code(ErrorCode::InvalidConfig))
}

fn check_keys(document: &Document) -> Result<()> {
    let fault =
        |pointer: &str, message: String| document.error_at(pointer, invalid_config(message));
    if document.root().get("manifest").is_none_or(|version| *version != VERSION) {
        return Err(fault("/manifest", format!("this release needs `manifest: {VERSION}`")));
    }
    if let Some(repeated) = document.findings().first() {
        return Err(fault(&repeated.pointer, "a key occurs twice".to_owned()));
    }
    let mut keys = document.root().as_object().into_iter().flat_map(|members| members.keys());
    match keys.find(|key| !KEYS.contains(&key.as_str())) {
        Some(key) => Err(fault(&format!("/{key}"), format!("unknown key {key:?}"))
            .with_help(format!("use one of `{}`", KEYS.join("`, `")))),
        None => Ok(()),
    }
}

fn member<T: DeserializeOwned>(document: &Document, key: &str, expected: &str) -> Result<T> {
    let value = document.root().get(key).cloned().unwrap_or_default();
    let problem = if value.is_null() { "is missing".into() } else { format!("must be {expected}") };
    serde_json::from_value(value).map_err(|_| {
        document.error_at(&format!("/{key}"), invalid_config(format!("`{key}` {problem}")))
    })
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
