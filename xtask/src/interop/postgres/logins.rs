//! Logins in the database.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use serde_json::json;
use sr_model::Fingerprint;
use sr_postgres::Postgres;
use sr_tokens::{Key, TokenStore};
use tokio::time::sleep;

use super::{open, settings};
use crate::interop::lab::same;
use crate::postgres::PostgresServer;

fn key(subject: &str) -> Key {
    Key::new("mail", Fingerprint::of("destination", &json!(null))).for_principal(subject)
}

fn tokens(store: &Postgres) -> Result<Arc<dyn TokenStore>> {
    store.tokens().context("the store has no key")
}

async fn load(store: &dyn TokenStore, subject: &str) -> Result<String> {
    Ok(store.load(&key(subject)).await?.unwrap_or_default().expose().to_owned())
}

pub(super) async fn has_the_sample(store: &Postgres) -> Result<()> {
    same(&load(&*tokens(store)?, "analyst").await?.into(), json!("a token"))
}

pub(super) async fn are_sealed(server: &PostgresServer) -> Result<()> {
    let url = server.database()?;
    let (one, other) = (tokens(&open(&url)?)?, tokens(&open(&url)?)?);
    for subject in ["analyst", "operator"] {
        one.save(&key(subject), format!("token\0of {subject}").into()).await?;
    }
    same(&load(&*other, "analyst").await?.into(), json!("token\0of analyst"))?;
    let rows = server
        .sql(&url, "SELECT encode(decode(sealed, 'base64'), 'escape') FROM schemarouter_logins")?;
    ensure!(!rows.contains("token"), "a token can be read");

    let mut stranger = settings(&url);
    stranger.token_key = Some("another key, which is long enough too".into());
    let opened = load(&*tokens(&Postgres::new(&stranger)?)?, "analyst").await;
    ensure!(opened.is_err(), "another key opened it");

    let theirs =
        format!("SELECT sealed FROM schemarouter_logins WHERE id = '{}'", key("operator").id());
    server.sql(&url, &format!("UPDATE schemarouter_logins SET sealed = ({theirs})"))?;
    ensure!(load(&*one, "analyst").await.is_err(), "another person's login opened");
    ensure!(one.remove(&key("analyst")).await? && !other.remove(&key("analyst")).await?);
    same(&load(&*one, "operator").await?.into(), json!("token\0of operator"))
}

/// More racers than a process has connections for locks. Without turns, some writes would be lost.
pub(super) async fn take_turns(server: &PostgresServer) -> Result<()> {
    let url = server.database()?;
    let (one, other) = (tokens(&open(&url)?)?, tokens(&open(&url)?)?);
    let _holds_up_nobody_else = one.lock(&key("operator")).await?;
    let racers = [&one, &other].into_iter().cycle().take(12).map(async |store| {
        let _turn = store.lock(&key("analyst")).await?;
        let longer = load(&**store, "analyst").await? + "x";
        sleep(Duration::from_millis(10)).await;
        anyhow::Ok(store.save(&key("analyst"), longer.into()).await?)
    });
    try_join_all(racers).await?;
    same(&load(&*other, "analyst").await?.len().into(), json!(12))
}
