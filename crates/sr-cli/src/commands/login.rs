//! `schemarouter login` and `logout`

use clap::Args;
use schemarouter::{Result, SourceSettings};
use serde_json::json;
use sr_config::Config;
use sr_login::{Attempt, LoggedIn, Status};

use crate::{App, console, setup::usage};

#[derive(Args)]
pub(crate) struct Login {
    /// The source's name
    #[arg(id = "name", value_name = "SOURCE")]
    source: String,
    /// Enter a code on another device, for a machine with no browser
    #[arg(long)]
    device: bool,
    /// Print the URL, and do not open it
    #[arg(long)]
    no_browser: bool,
}

#[derive(Args)]
pub(crate) struct Logout {
    /// The source's name
    #[arg(id = "name", value_name = "SOURCE")]
    source: String,
}

impl Login {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let config = app.options.load_config()?;
        let (settings, login) = find(&config, &self.source).await?;
        let attempt = login.begin(&settings.client()?).await?;
        announce(&attempt);
        let LoggedIn { status, saved, .. } = if self.device {
            let flow = attempt.with_device().await?;
            let code = console::one_line(flow.user_code());
            console::note(format_args!("Open {} and enter the code {code}", flow.url()));
            flow.finish().await?
        } else {
            let redirect = login.listen().await?;
            let flow = attempt.with_browser(redirect.url()).await?;
            console::note(format_args!("Open this URL to log in:\n{}", flow.url()));
            if !self.no_browser && open::that_detached(flow.url()).is_err() {
                console::note("No browser could be started. Without one, use --device.");
            }
            redirect.finish(flow).await?
        };
        saved.warning.iter().for_each(console::warn);
        let result =
            json!({"ok": true, "source": self.source, "login": status, "kept_in": saved.place});
        app.console.result(&result, || {
            format!(
                "{}.\nThe login is kept in {}.",
                status_text(&self.source, &status),
                saved.place
            )
        });
        Ok(())
    }
}

impl Logout {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let config = app.options.load_config()?;
        let (settings, login) = find(&config, &self.source).await?;
        let done = login.logout(&settings.client()?).await?;
        if let Some(Err(cause)) = &done.revoked {
            console::warn(format_args!(
                "the token is forgotten here, but was not revoked: {cause}"
            ));
        }
        let (source, revoked) = (&self.source, matches!(done.revoked, Some(Ok(()))));
        let result = json!({
            "ok": true, "source": source, "was_logged_in": done.was_logged_in, "revoked": revoked,
        });
        app.console.result(&result, || match (done.was_logged_in, revoked) {
            (false, _) => format!("Nobody was logged in to {source}."),
            (true, false) => format!("Logged out of {source}."),
            (true, true) => format!("Logged out of {source}, and revoked the token."),
        });
        Ok(())
    }
}

async fn find<'a>(
    config: &'a Config,
    name: &str,
) -> Result<(&'a SourceSettings, &'a sr_login::Login)> {
    let settings = config.sources.iter().find(|source| source.name == name).ok_or_else(|| {
        let names = config.sources.iter().map(|source| source.name.as_str());
        let error = usage(format!("there is no source `{name}`"));
        match sr_model::text::closest(name, names) {
            Some(meant) => error.with_help(format!("did you mean `{meant}`?")),
            None => error.with_help(format!("run `schemarouter add {name} URL` first")),
        }
    })?;
    if let Some(login) = config.login(name) {
        return Ok((settings, login));
    }
    // A source whose entry lacks a variable has no settings but its name.
    if settings.url.is_none() && settings.file.is_none() && settings.command.is_none() {
        let router = schemarouter::Router::builder().build()?;
        config.import(&router, |source| source == name, |_| {}).await;
        let imported = router.tool(name);
        router.shutdown().await;
        imported?;
    }
    Err(usage(format!("the source `{name}` has no `auth.login`")).with_help(
        "add `auth: {login: {}}` for an MCP server, or else `auth: {login: {issuer: URL, client_id: ID}}`",
    ))
}

fn announce(attempt: &Attempt) {
    console::note(format_args!("Authorization server: {}", console::one_line(&attempt.issuer())));
    if let Some(earlier) = attempt.earlier_issuer() {
        let earlier = console::one_line(earlier);
        console::warn(format_args!(
            "it was {earlier} at the last login; go on only if you expect that"
        ));
    }
    if attempt.is_unencrypted() {
        console::warn("tokens will travel unencrypted; use https");
    }
    if !attempt.scopes().is_empty() {
        console::note(format_args!("Scopes: {}", attempt.scopes().join(" ")));
    }
}

/// Who is logged in to a source, and until when.
pub(super) fn status_text(source: &str, status: &Status) -> String {
    let who = status.account.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
    let time = |seconds: u64| jiff::Timestamp::from_second(i64::try_from(seconds).ok()?).ok();
    let until = match (status.expires_at.and_then(time), status.renews) {
        (Some(time), true) => format!("; the token lasts until {time}, and is then renewed"),
        (Some(time), false) => format!(", until {time}"),
        (None, _) => ", with no known expiry".to_owned(),
    };
    console::one_line(&format!("Logged in to {source}{who} through {}{until}", status.issuer))
}
