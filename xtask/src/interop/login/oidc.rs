//! npm's `oidc-provider`: the device flow, registration, rotation and revocation.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{LOGGED_IN, Pending};
use crate::interop::cli::Cli;
use crate::interop::lab::{Lab, has, same};
use crate::process::Process;

/// Longer than the provider's access tokens last.
const EXPIRY: Duration = Duration::from_millis(4_500);

struct Provider {
    process: Process,
    origin: String,
    /// Describes its userinfo endpoint.
    document: NamedTempFile,
}

pub(in crate::interop) fn run(lab: &Lab) -> Result<()> {
    let provider = Provider::start(lab)?;
    let cli = provider.cli(lab, Some("schemarouter"), &Value::Null)?;
    let unregistered = provider.cli(lab, None, &Value::Null)?;

    lab.check("a person logs in with the device flow", || log_in_by_device(lab, &cli));
    lab.check("processes that race never spend a refresh token twice", || {
        (0..3).try_for_each(|_| provider.race([&cli; 6]))
    });
    lab.check("logout revokes the login", || {
        has(&cli.json(&["logout", "idp"])?, "/revoked", true)?;
        ensure!(provider.times("revoked") == 1, "{}", provider.process.log());
        cli.fails("idp.me", json!({}), "login_required", "not_sent").map(drop)
    });
    lab.check("without a client id, the code flow registers one and can refresh", || {
        let login = Pending::start(&unregistered, "idp", "--no-browser")?;
        login.browse(lab, sign_in().into(), LOGGED_IN)?.result(0)?;
        thread::sleep(EXPIRY);
        is_ann(&unregistered)
    });
    Ok(())
}

/// A login in this `store` works for processes that share no file.
pub(in crate::interop) fn share_a_login(lab: &Lab, store: &Value) -> Result<()> {
    let provider = Provider::start(lab)?;
    let replica = || provider.cli(lab, Some("schemarouter"), store);
    let (one, two, three) = (replica()?, replica()?, replica()?);
    log_in_by_device(lab, &one)?;
    provider.race([&one, &two, &three, &one, &two, &three])
}

impl Provider {
    fn start(lab: &Lab) -> Result<Self> {
        let (process, origin) = lab.serve_script("oidc_provider.cjs")?;
        let document = NamedTempFile::new()?;
        let paths = json!({"/me": {"get": {"operationId": "me"}}});
        fs::write(&document, json!({"openapi": "3.1.0", "paths": paths}).to_string())?;
        Ok(Self { process, origin, document })
    }

    fn cli(&self, lab: &Lab, client_id: Option<&str>, store: &Value) -> Result<Cli> {
        let (origin, scopes) = (&self.origin, ["openid", "offline_access"]);
        let auth = json!({"login": {"issuer": origin, "client_id": client_id, "scopes": scopes}});
        let source = json!({"file": self.document.path(), "base_url": origin, "auth": auth});
        let mut sections = vec![("sources", json!({"idp": source}))];
        sections.extend((!store.is_null()).then(|| ("store", store.clone())));
        lab.cli(&Value::from_iter(sections))
    }

    fn times(&self, line: &str) -> usize {
        self.process.log().matches(line).count()
    }

    /// They all call once the token has expired. A second use of a refresh token would revoke it.
    fn race(&self, racers: [&Cli; 6]) -> Result<()> {
        thread::sleep(EXPIRY);
        let before = self.times("granted refresh_token");
        thread::scope(|scope| {
            let calls = racers.map(|cli| scope.spawn(|| is_ann(cli)));
            calls.into_iter().try_for_each(|call| call.join().map_err(|_| anyhow!("a panic"))?)
        })?;
        ensure!(self.times("granted refresh_token") > before, "no token was refreshed");
        ensure!(self.times("revoked") == 0, "{}", self.process.log());
        Ok(())
    }
}

fn log_in_by_device(lab: &Lab, cli: &Cli) -> Result<()> {
    let login = Pending::start(cli, "idp", "--device")?;
    let confirm = "button[form='op.deviceConfirmForm'][autofocus]";
    let mut steps = vec![json!(["[name=user_code]", login.user_code()])];
    steps.extend([json!(["button[form='op.deviceInputForm']"]), json!([confirm])]);
    steps.extend(sign_in());
    has(&login.browse(lab, steps.into(), "Success")?.result(0)?, "/login/account", "ann")?;
    is_ann(cli)
}

fn sign_in() -> Vec<Value> {
    let (submit, consent) = ("button:text('Sign-in')", "[value=consent] + button");
    vec![
        json!(["[name=login]", "ann"]),
        json!(["[name=password]", "any"]),
        json!([submit]),
        json!([consent]),
    ]
}

fn is_ann(cli: &Cli) -> Result<()> {
    same(&cli.call("idp.me", json!({}), &[])?, json!({"sub": "ann"}))
}
