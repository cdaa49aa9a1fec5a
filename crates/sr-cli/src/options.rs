//! The options that every command takes.

use std::path::PathBuf;

use clap::Args;
use schemarouter::Principal;
use serde_json::Value;

#[derive(Args, Clone)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Options {
    /// The configuration [default: ./schemarouter.yaml]
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Print one JSON value, also on failure
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Use this source, with no configuration file (repeatable)
    #[arg(long = "source", global = true, value_name = "[NAME=]PATH_OR_URL")]
    pub(crate) sources: Vec<String>,
    /// Approve this destination for the calls of each --source
    #[arg(long, global = true, value_name = "URL")]
    pub(crate) base_url: Option<String>,
    /// Allow the routes that match (repeatable)
    #[arg(long, global = true, value_name = "GLOB")]
    pub(crate) allow: Vec<String>,
    /// Follow references to other documents of the same origin or folder
    #[arg(long, global = true)]
    pub(crate) external_refs: bool,
    /// Read common slips in documents as their publishers meant them
    #[arg(long, global = true)]
    pub(crate) lenient: bool,
    /// Search by meaning too, with this model from Hugging Face or from a folder
    #[arg(long, global = true, value_name = "NAME_OR_DIR")]
    pub(crate) embedding_model: Option<PathBuf>,
    /// Act as this principal
    #[arg(long = "principal", global = true, value_name = "SUBJECT")]
    subject: Option<String>,
    /// Give the principal a role (repeatable)
    #[arg(long = "role", global = true, value_name = "ROLE")]
    roles: Vec<String>,
    /// Give the principal an attribute: NAME=TEXT or NAME:=JSON (repeatable)
    #[arg(long = "attribute", global = true, value_name = "NAME=VALUE", value_parser = attribute)]
    attributes: Vec<(String, Value)>,
}

impl Options {
    pub(crate) fn principal(&self) -> Option<Principal> {
        let described = !self.roles.is_empty() || !self.attributes.is_empty();
        let subject = self.subject.as_deref().or(described.then_some("local"))?;
        let principal = self.roles.iter().fold(Principal::new(subject), Principal::with_role);
        let attributes = self.attributes.iter();
        Some(
            attributes.fold(principal, |so_far, (name, value)| {
                so_far.with_attribute(name, value.clone())
            }),
        )
    }
}

/// Parses `NAME=VALUE`.
pub(crate) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn attribute(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = pair(text)?;
    match name.strip_suffix(':') {
        Some(name) => Ok((name.to_owned(), value.parse().map_err(|_| "`:=` takes JSON")?)),
        None => Ok((name, value.into())),
    }
}

/// Parses `NAME: VALUE`. Unlike clap's errors, this one does not quote what may be a credential.
pub(crate) fn header(text: &str) -> schemarouter::Result<(&str, &str)> {
    let parts = text.split_once(':').map(|(name, value)| (name.trim(), value.trim()));
    parts.ok_or_else(|| crate::setup::usage("write a header as `NAME: VALUE`"))
}
