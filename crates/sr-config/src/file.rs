//! A configuration as it is written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemarouter::protocol::Protocols;
use serde_json::Value;
use sr_model::{Result, ToolSpec, text::pointer_token};
use sr_resolve::Document;

use crate::{
    Config, PluginSettings, SourceEntry, TrustStore,
    decode::Decoder,
    edit,
    import::ReadyMade,
    invalid_config,
    named_secrets::Values,
    storage,
    unusable::Unusable,
    variables::{self, Expander},
};

/// The version of the format, which a file may state as `version`.
pub(crate) const VERSION: u64 = 1;

/// A parsed configuration file whose variables have not been read.
pub struct ConfigFile {
    path: PathBuf,
    document: Document,
    pub(crate) protocols: Protocols,
}

impl ConfigFile {
    /// The file that is used when none is named.
    pub const DEFAULT_NAME: &str = "schemarouter.yaml";

    /// Reads a YAML or JSON file.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &storage::read(path)?)
    }

    /// Parses `bytes` as the content of `path`, which relative paths in it start from.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let file = Self {
            path: path.to_owned(),
            document: storage::parse(path, bytes)?,
            protocols: schemarouter::AnyProtocol::protocols(),
        };
        let decoder = Decoder { document: &file.document, expansions: &[] };
        // Last-wins would let a second `policy` silently drop the first one's denials.
        if let Some(repeated) = file.document.findings().first() {
            let error = invalid_config("the key occurs twice").with_help("merge the two");
            return Err(decoder.error_at(&repeated.pointer, error));
        }
        match file.root().get("version") {
            Some(version) if *version != VERSION => {
                let error = invalid_config(format!("this release reads version {VERSION}"));
                Err(decoder.error_at("/version", error))
            }
            _ => Ok(file),
        }
    }

    /// Replaces the kinds of source that it may use, which are [`schemarouter::AnyProtocol::protocols`].
    #[must_use]
    pub fn with_protocols(self, protocols: Protocols) -> Self {
        Self { protocols, ..self }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn root(&self) -> &Value {
        self.document.root()
    }

    /// Checks every setting, taking each `${NAME}` from the file's `secrets` or else from `variable`.
    ///
    /// That reads files and runs commands, so the file must be trusted. It blocks while they run.
    pub fn resolve(&self, variable: impl Fn(&str) -> Option<String>) -> Result<Config> {
        let values = self.values(variable)?;
        let decode = |decoder: &Decoder, root| Config::decode(decoder, root, self);
        let config = self.expanded("", self.settings(), |name| values.get(name), decode)?;
        Ok(config.protecting(values.files()))
    }

    /// Like [`ConfigFile::resolve`], except that a variable which is not set costs only the source
    /// that uses it. That source fails when it is imported, with an error that names the variable.
    pub fn resolve_by_source(&self, variable: impl Fn(&str) -> Option<String>) -> Result<Config> {
        let values = self.values(variable)?;
        let variable = |name: &str| values.get(name);
        let (mut root, mut unusable) = (self.settings(), Vec::new());
        let sources = root.get_mut("sources").and_then(Value::as_object_mut);
        for (name, entry) in sources.into_iter().flatten() {
            let is_complete = variables::names(entry).into_iter().all(|it| variable(it).is_ok());
            if is_complete || ToolSpec::check_name(name).is_err() {
                continue;
            }
            let pointer = format!("/sources/{}", pointer_token(name));
            if let Err(error) = self.section(&pointer, variable, |_, _| Ok(())) {
                unusable.push((name.clone(), ReadyMade(Arc::new(Unusable::new(name, error)))));
                *entry = Value::Object(Default::default());
            }
        }
        let decode = |decoder: &Decoder, root| Config::decode(decoder, root, self);
        let mut config = self.expanded("", root, variable, decode)?;
        config.ready_made.extend(unusable);
        Ok(config.protecting(values.files()))
    }

    /// Its `store` and `redis` sections alone, so that reading records needs no source's secrets.
    pub fn storage(&self, variable: impl Fn(&str) -> Option<String>) -> Result<Config> {
        let values = self.values(variable)?;
        let mut sections = self.root().as_object().cloned().unwrap_or_default();
        sections.retain(|key, _| key == "store" || key == "redis");
        let decode = |decoder: &Decoder, root| Config::decode(decoder, root, self);
        self.expanded("", sections.into(), |name| values.get(name), decode)
    }

    /// Its `plugins` section alone, to list plugins while the rest is faulty or not yet trusted.
    pub fn plugins(&self, variable: impl Fn(&str) -> Option<String>) -> Result<PluginSettings> {
        let decode = |decoder: &Decoder, section| decoder.decode::<Option<_>>("/plugins", section);
        let mut settings: PluginSettings =
            self.section("/plugins", variables::from(variable), decode)?.unwrap_or_default();
        settings.start_from(storage::folder_of(&self.path));
        Ok(settings)
    }

    /// Whether its `secrets` section gives the value of `${name}`.
    pub fn has_secret(&self, name: &str) -> bool {
        self.root().get("secrets").is_some_and(|secrets| secrets.get(name).is_some())
    }

    pub(crate) fn values<F: Fn(&str) -> Option<String>>(
        &self,
        environment: F,
    ) -> Result<Values<'_, F>> {
        let decoder = Decoder { document: &self.document, expansions: &[] };
        Values::new(&decoder, storage::folder_of(&self.path), environment)
    }

    /// Every section but `secrets`, whose own variables are read only when a secret is used.
    fn settings(&self) -> Value {
        let mut root = self.root().clone();
        root.as_object_mut().map(|sections| sections.shift_remove("secrets"));
        root
    }

    /// Decodes what stands at `pointer`, once its variables are substituted.
    fn section<T>(
        &self,
        pointer: &str,
        variable: impl Fn(&str) -> Result<String>,
        decode: impl FnOnce(&Decoder, Value) -> Result<T>,
    ) -> Result<T> {
        let section = self.root().pointer(pointer).cloned().unwrap_or_default();
        self.expanded(pointer, section, variable, decode)
    }

    fn expanded<T>(
        &self,
        pointer: &str,
        mut section: Value,
        variable: impl Fn(&str) -> Result<String>,
        decode: impl FnOnce(&Decoder, Value) -> Result<T>,
    ) -> Result<T> {
        let mut expander = Expander { variable, expansions: Vec::new() };
        let expanded = expander.expand(&mut section, pointer);
        let decoder = Decoder { document: &self.document, expansions: &expander.expansions };
        expanded.map_err(|(pointer, error)| decoder.error_at(&pointer, error))?;
        decode(&decoder, section)
    }

    /// The same file with one more source. Its comments and order are kept.
    pub fn with_source(&self, entry: &SourceEntry) -> Result<Self> {
        let text = edit::add_source(&self.document, entry)?;
        self.with_text(&text)
    }

    /// The same file without the source `name`, if it has one.
    pub fn without_source(&self, name: &str) -> Result<Self> {
        self.with_text(&edit::remove_source(&self.document, name)?)
    }

    fn with_text(&self, text: &str) -> Result<Self> {
        Ok(Self::parse(&self.path, text.as_bytes())?.with_protocols(self.protocols.clone()))
    }

    /// Reads the file at `path`, or starts one, and saves what `change` makes of it. Edits from
    /// several processes take turns.
    ///
    /// The result is trusted if the file had no settings before, or was trusted as it stood. An
    /// edit lends no trust to settings that somebody else may have written.
    pub fn edit(
        path: &Path,
        trust: Option<&TrustStore>,
        change: impl FnOnce(Self) -> Result<Self>,
    ) -> Result<Self> {
        let _turn = storage::take_turn(path)?;
        let before = if path.exists() { Self::read(path) } else { Self::parse(path, b"") }?;
        let is_new = before.root().is_null();
        let trust = trust.filter(|trust| is_new || trust.is_trusted(&before));
        let after = change(before)?;
        after.save()?;
        trust.map_or(Ok(()), |trust| trust.trust_edit(&after, is_new))?;
        Ok(after)
    }

    /// Writes it to its path.
    pub fn save(&self) -> Result<()> {
        storage::write(&self.path, &self.document.text())
    }
}
