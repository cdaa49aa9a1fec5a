//! Gitea as authorization server and API, with the settings that the manual gives.

use anyhow::Result;
use serde_json::json;

use super::{LOGGED_IN, Pending};
use crate::interop::gitea::{Gitea, OWNER, PASSWORD};
use crate::interop::lab::{Lab, has, same};

const WHO_AM_I: &str = "gitea.userGetCurrent";

pub(in crate::interop) fn run(lab: &Lab) -> Result<()> {
    let gitea = Gitea::start(lab)?;
    let admin = gitea.cli(lab, Some(json!([{"allow": "*"}])))?;
    let application =
        json!({"name": "SchemaRouter", "redirect_uris": ["http://127.0.0.1/callback"]});
    let application =
        admin.call("gitea.userCreateOAuth2Application", application, &["client_id"])?;
    let cli = lab.cli(&json!({"sources": {"gitea": {
        "url": format!("{}/swagger.v1.json", gitea.origin),
        "lenient": true,
        "auth": {"login": {
            "issuer": gitea.origin,
            "client_id": application.get("client_id"),
            "scopes": ["openid", "profile", "read:user"],
        }},
    }}}))?;
    let log_in = |button: &str, last_text| {
        let steps = json!([
            ["#user_name", OWNER],
            ["#password", PASSWORD],
            ["form button.primary"],
            [button]
        ]);
        Pending::start(&cli, "gitea", "--no-browser")?.browse(lab, steps, last_text)
    };

    lab.check("a denied consent is named, and calls need a login", || {
        let failure =
            log_in("button[name=granted][value=false]", "consent was denied")?.result(1)?;
        has(&failure, "/error/code", "login_required")?;
        cli.fails(WHO_AM_I, json!({}), "login_required", "not_sent").map(drop)
    });
    lab.check("a person logs in, and calls are theirs", || {
        has(&log_in("#authorize-app", LOGGED_IN)?.result(0)?, "/login/account", OWNER)?;
        same(&cli.call(WHO_AM_I, json!({}), &["login"])?, json!({"login": OWNER}))
    });
    lab.check("inspect says who is logged in", || {
        has(&cli.json(&["inspect"])?, "/logins/0/login/account", OWNER)
    });
    lab.check("after logout calls need a login again", || {
        has(&cli.json(&["logout", "gitea"])?, "/was_logged_in", true)?;
        cli.fails(WHO_AM_I, json!({}), "login_required", "not_sent").map(drop)
    });
    Ok(())
}
