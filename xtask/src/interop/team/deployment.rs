//! The servers of `docs/team.md`, on loopback.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::interop::cli::Cli;
use crate::interop::gitea::{Gitea, PASSWORD};
use crate::interop::lab::{Lab, origin};
use crate::interop::manual;
use crate::interop::replicas::{Nginx, Replica};
use crate::interop::valkey::server::Valkey;
use crate::postgres::PostgresServer;
use crate::process::{Process, free_port};

pub(super) const REPOSITORY: &str = "garden";
const SIGN_IN_SECRET: &str = "the secret of the console's client";

pub(super) struct Deployment {
    /// Where people and their agents reach it.
    pub(super) origin: String,
    /// The access token of each account's agent.
    pub(super) tokens: BTreeMap<String, String>,
    pub(super) nginx: Nginx,
    pub(super) replicas: [Replica; 2],
    pub(super) cli: Cli,
    /// Calls Gitea as its administrator, past the gateway.
    pub(super) admin: Cli,
    _servers: (Gitea, Process, PostgresServer, Valkey),
}

impl Deployment {
    pub(super) fn start(lab: &Lab) -> Result<Self> {
        let (gitea, postgres) = (Gitea::start(lab)?, PostgresServer::start(&lab.programs)?);
        let (port, provider_port, valkey_port) = (free_port()?, free_port()?, free_port()?);
        let public = format!("https://127.0.0.1:{port}");
        let valkey = Valkey::start(lab, valkey_port)?;
        let mut provider = lab.programs.script("team_provider.cjs")?;
        let mut provider =
            Process::spawn(provider.args([&provider_port.to_string(), &public, SIGN_IN_SECRET]))?;
        let tokens: BTreeMap<_, _> =
            serde_json::from_str(&provider.line(|line| line.starts_with('{'))?)?;
        let admin = gitea.cli(lab, Some(json!([{"allow": "*"}])))?;
        let application = prepare_gitea(&admin, &public, tokens.keys())?;
        let of_application = |key| application.get(key).and_then(Value::as_str).context(key);

        let hosts = [
            ("https://gateway.example", &*public),
            ("https://login.example", &origin(provider_port)),
            ("https://git.example", &gitea.origin),
        ];
        let cli = Cli::with_text(lab.binary, &manual::block("yaml", &hosts)?)?.with_variables(&[
            ("GITEA_CLIENT_ID", of_application("client_id")?),
            ("GITEA_CLIENT_SECRET", of_application("client_secret")?),
            ("SIGN_IN_SECRET", SIGN_IN_SECRET),
            ("CONSOLE_SECRET", "a secret for cookies, of more than 32 characters"),
            ("TOKEN_KEY", "a key for tokens, of more than 32 characters"),
            ("DATABASE_URL", &postgres.database()?),
            ("REDIS_URL", &format!("redis://127.0.0.1:{valkey_port}")),
        ]);
        let replicas = [Replica::start(&cli, free_port()?)?, Replica::start(&cli, free_port()?)?];
        let nginx = Nginx::start_with_tls(lab, port, &replicas)?;
        let _servers = (gitea, provider, postgres, valkey);
        Ok(Self { origin: public, tokens, nginx, replicas, cli, admin, _servers })
    }
}

/// Makes a repository and the accounts, and returns the gateway's OAuth application.
fn prepare_gitea<'a>(
    admin: &Cli,
    public: &str,
    accounts: impl Iterator<Item = &'a String>,
) -> Result<Value> {
    admin.call("gitea.createCurrentUserRepo", json!({"name": REPOSITORY}), &["id"])?;
    for name in accounts {
        let account = json!({"username": name, "email": format!("{name}@example.com"),
            "password": PASSWORD, "must_change_password": false});
        admin.call("gitea.adminCreateUser", account, &["id"])?;
    }
    let application = json!({"name": "SchemaRouter", "confidential_client": true,
        "redirect_uris": [format!("{public}/console/connected")]});
    admin.call("gitea.userCreateOAuth2Application", application, &["client_id", "client_secret"])
}
