//! Tries a new source, and says which flags of `add` would cure what is wrong.

use schemarouter::{Error, Result, Router, inspect::ToolReport};
use serde::Serialize;
use sr_config::{ConfigFile, SourceEntry};

use super::{flags::SourceFlags, login::Offer};
use crate::console;

const CREDENTIAL_FLAGS: &str = "--bearer, --basic, --api-key or --header";

/// How errors name a setting, and the flag that writes it.
const FLAGS: &[(&str, &str)] = &[
    ("schema_headers", "--schema-header 'NAME: VALUE'"),
    ("ca_file", "--ca-file FILE"),
    ("cert_file", "--cert-file FILE --key-file FILE"),
    ("timeout_seconds", "--timeout SECONDS"),
    ("`limits.", "--large"),
    ("ref_root", "--ref-root FOLDER"),
    ("external_refs", "--external-refs"),
    ("base_url", "--base-url URL"),
    ("`kind`", "--kind KIND"),
];

/// What importing one source gave.
#[derive(Default, Serialize)]
pub(super) struct Trial {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    endpoints: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callable: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    login: Option<Offer>,
    advice: Vec<String>,
}

impl Trial {
    pub(super) async fn of(entry: &SourceEntry, file: &ConfigFile, is_trusted: bool) -> Self {
        let mut trial = Self { name: entry.name().to_owned(), ..Self::default() };
        match import(entry, file, is_trusted, &mut trial.login).await {
            Ok(tool) => Self {
                endpoints: Some(tool.endpoints.len()),
                callable: Some(tool.endpoints.iter().filter(|it| it.callable).count()),
                advice: setup_advice(&tool, entry),
                ..trial
            },
            Err(error) => {
                Self { advice: Vec::from_iter(cure(&error)), error: Some(error), ..trial }
            }
        }
    }

    /// Advises on the login that the source offers, and gives the entry with it if that is due.
    pub(super) fn settle_login(
        &mut self,
        entry: &SourceEntry,
        flags: &SourceFlags,
    ) -> Option<SourceEntry> {
        let is_wanted = flags.login.is_some();
        let Some(offer) = self.login.as_ref().filter(|_| is_wanted || !entry.has_credentials())
        else {
            let unmet = "No login was found, so --login had no effect. Write `auth.login` by hand.";
            self.advice.extend(is_wanted.then(|| unmet.to_owned()));
            return None;
        };
        let applied = offer.applied(entry, flags);
        if applied.is_some() {
            self.advice.retain(|line| !line.contains(CREDENTIAL_FLAGS));
        }
        if matches!(offer, Offer::Discovered) {
            (self.error, self.advice) = (None, Vec::new());
        }
        self.advice.extend(offer.advice(&self.name, applied.is_some(), flags));
        applied
    }

    pub(super) fn text(&self) -> String {
        let (name, endpoints) = (&self.name, self.endpoints.unwrap_or_default());
        let plural = if endpoints == 1 { "" } else { "s" };
        let mut lines = vec![match (&self.error, self.callable) {
            (Some(error), _) => format!("{name} does not work yet: {error}"),
            (None, Some(callable)) if callable < endpoints => format!(
                "{name} has {endpoints} endpoint{plural}, {callable} callable; \
                 `schemarouter inspect {name}` says why."
            ),
            (None, None) => format!("{name} is an MCP server."),
            (None, _) => format!("{name} has {endpoints} endpoint{plural}."),
        }];
        lines.extend(self.error.iter().filter_map(Error::help).map(str::to_owned));
        lines.extend(self.advice.iter().cloned());
        lines.iter().map(|line| console::one_line(line)).collect::<Vec<_>>().join("\n  ")
    }
}

/// The rest of the file may be somebody else's. Only its `secrets` take part, and only with trust.
async fn import(
    entry: &SourceEntry,
    file: &ConfigFile,
    is_trusted: bool,
    login: &mut Option<Offer>,
) -> Result<ToolReport> {
    let variable = |name: &str| std::env::var(name).ok();
    let config = match is_trusted {
        true => entry.trial_with_secrets(file, variable)?,
        false => entry.trial(file.path(), variable)?,
    };
    let router = Router::builder().build()?;
    config.import(&router, |_| true, |_| {}).await;
    let tool = router.tool(entry.name());
    if let Some(source) = config.sources.first() {
        *login = Offer::of(source, tool.as_ref()).await;
    }
    let inspection = tool.and_then(|_| router.inspect(None));
    router.shutdown().await;
    inspection?.tools.pop().ok_or_else(|| crate::setup::usage("the source gave no contract"))
}

fn cure(error: &Error) -> Option<String> {
    let said = format!("{error} {}", error.help().unwrap_or_default());
    let status = error.upstream().and_then(|upstream| upstream.status);
    let refused = matches!(status, Some(401 | 403)).then_some(CREDENTIAL_FLAGS);
    flag_for(&said).or(refused).map(again)
}

/// What keeps a source that imports from being called.
fn setup_advice(tool: &ToolReport, entry: &SourceEntry) -> Vec<String> {
    let first = |code: &str| tool.findings.iter().find(|it| it.code.to_string() == code);
    let mut advice: Vec<_> = ["unapproved_server", "external_ref"]
        .into_iter()
        .filter_map(first)
        .map(|finding| {
            let flag = flag_for(&finding.message).unwrap_or("--external-refs");
            format!("{}. {}", finding.message, again(flag))
        })
        .collect();
    if first("credentials_missing").is_some() && !entry.has_credentials() {
        advice.push(format!("The document asks for credentials. {}", again(CREDENTIAL_FLAGS)));
    }
    advice.extend(first("plain_http").map(|finding| finding.message.clone()));
    advice
}

fn flag_for(text: &str) -> Option<&'static str> {
    FLAGS.iter().find(|(setting, _)| text.contains(setting)).map(|(_, flag)| *flag)
}

fn again(flag: &str) -> String {
    format!("Run the same command with --replace and {flag}.")
}
