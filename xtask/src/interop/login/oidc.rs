//! npm's `oidc-provider`: the device flow, registration, rotation and revocation.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use super::{LOGGED_IN, Pending};
use crate::interop::cli::Cli;
use crate::interop::lab::{Lab, has, same};

/// Longer than the provider's access tokens last.
const EXPIRY: Duration = Duration::from_millis(4_500);

pub(in crate::interop) fn run(lab: &Lab) -> Result<()> {
    let (provider, origin) = lab.serve_script("oidc_provider.cjs")?;
    let document = tempfile::NamedTempFile::new()?;
    let paths = json!({"/me": {"get": {"operationId": "me"}}});
    fs::write(&document, json!({"openapi": "3.1.0", "paths": paths}).to_string())?;
    let configured = |client_id: Option<&str>| {
        let login = json!({"issuer": origin, "client_id": client_id, "scopes": ["openid", "offline_access"]});
        let source = json!({"file": document.path(), "base_url": origin, "auth": {"login": login}});
        lab.cli(&json!({"sources": {"idp": source}}))
    };
    let (cli, unregistered) = (configured(Some("schemarouter"))?, configured(None)?);
    let times = |line: &str| provider.log().matches(line).count();

    lab.check("a person logs in with the device flow", || {
        let login = Pending::start(&cli, "idp", "--device")?;
        let confirm = "button[form='op.deviceConfirmForm'][autofocus]";
        let mut steps = vec![json!(["[name=user_code]", login.user_code()])];
        steps.extend([json!(["button[form='op.deviceInputForm']"]), json!([confirm])]);
        steps.extend(sign_in());
        has(&login.browse(lab, steps.into(), "Success")?.result(0)?, "/login/account", "ann")?;
        is_ann(&cli)
    });
    lab.check("processes that race never spend a refresh token twice", || {
        for _ in 0..3 {
            thread::sleep(EXPIRY);
            let before = times("granted refresh_token");
            thread::scope(|scope| {
                let calls = [(); 6].map(|()| scope.spawn(|| is_ann(&cli)));
                calls
                    .into_iter()
                    .try_for_each(|call| call.join().map_err(|_| anyhow!("a panic"))?)
            })?;
            ensure!(times("granted refresh_token") > before, "no token was refreshed");
        }
        ensure!(times("revoked") == 0, "{}", provider.log());
        Ok(())
    });
    lab.check("logout revokes the login", || {
        has(&cli.json(&["logout", "idp"])?, "/revoked", true)?;
        ensure!(times("revoked") == 1, "{}", provider.log());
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
