//! The store on a real PostgreSQL: through its ports, and under two replicas of the gateway.

mod logins;
mod replicas;
#[path = "../../../../crates/sr-store/tests/behaviour/suite/mod.rs"]
mod suite;

use std::num::NonZeroU32;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use serde_json::json;
use sr_ports::stores::{ApprovalStore, HealthCheck, RecordQuery, RecordStore};
use sr_postgres::{Postgres, PostgresSettings};
use sr_transport::TlsSettings;
use tokio::runtime::Builder;

use super::lab::{Lab, has, same};
use crate::postgres::{PASSWORD, PostgresServer};

const TOKEN_KEY: &str = "a key of more than thirty-two characters, for tests";

pub(super) fn run(lab: &Lab) -> Result<()> {
    let mut server = PostgresServer::start(&lab.programs)?;
    Builder::new_current_thread().enable_all().build()?.block_on(async {
        let report = |what: &str, result| lab.check(what, || result);
        let fresh = || server.database().and_then(|url| Ok([open(&url)?, open(&url)?]));
        suite::run(fresh, report).await?;
        report("replicas that start together migrate once", migrate_together(&server).await);
        report("the sample of format 1 opens whole", open_format_1(&server).await);
        report("what cannot work says why, without the password", explain(&server).await);
        report("TLS works with the server's own authority only", verify(&server).await);
        report("a login is unreadable, and fits one place", logins::are_sealed(&server).await);
        report("one process at a time may change a login", logins::take_turns(&server).await);
        anyhow::Ok(())
    })?;
    lab.check("processes that share a login refresh it once", || {
        let store = json!({"url": server.database()?, "token_key": TOKEN_KEY});
        super::login::oidc::share_a_login(lab, &store)
    });
    replicas::run(lab, &mut server)
}

fn settings(url: &str) -> PostgresSettings {
    let mut settings = PostgresSettings::new(url);
    settings.token_key = Some(TOKEN_KEY.into());
    settings
}

fn open(url: &str) -> Result<Postgres> {
    Ok(Postgres::new(&settings(url))?)
}

async fn migrate_together(server: &PostgresServer) -> Result<()> {
    let url = server.database()?;
    let replicas = (0..6).map(|_| open(&url)).collect::<Result<Vec<_>>>()?;
    try_join_all(replicas.iter().map(HealthCheck::check)).await?;
    same(&server.sql(&url, "TABLE schemarouter_format")?.into(), json!("1\n"))
}

async fn open_format_1(server: &PostgresServer) -> Result<()> {
    let url = server.database()?;
    server.sql(&url, include_str!("../../../../fixtures/postgres/v1.sql"))?;
    let mut settings = settings(&url);
    settings.retention_days = NonZeroU32::MAX;
    let store = Postgres::new(&settings)?;
    let mut query = RecordQuery::latest(5);
    query.route = Some("shop.*".to_owned());
    has(&json!(store.audit(&query).await?.items), "/0/comment", "agreed")?;
    has(&json!(store.runs(&query).await?.items), "/0/routes/0", "shop.deleteOrder")?;
    has(&json!(store.names(&["0123456789abcdef".into()]).await?), "/0123456789abcdef", "analyst")?;
    has(&json!(store.history(5).await?), "/0/answered_by", "operator")?;
    has(&json!(store.spend_signed("d1").await?), "/answer", "granted")?;
    logins::has_the_sample(&store).await
}

async fn explain(server: &PostgresServer) -> Result<()> {
    let (newer, standby) = (server.database()?, server.database()?);
    open(&newer)?.check().await?;
    server.sql(&newer, "UPDATE schemarouter_format SET version = 99")?;
    open(&standby)?.check().await?;
    for (url, cause) in [
        (newer.replace(PASSWORD, &format!("{PASSWORD}2")), "password authentication failed"),
        (format!("{newer}-missing"), "does not exist"),
        (newer, "format version 99"),
        (format!("{standby}?options=-cdefault_transaction_read_only%3Don"), "read-only"),
    ] {
        let error = format!("{:?}", open(&url)?.check().await.err().context(cause)?);
        ensure!(error.contains(cause) && !error.contains(PASSWORD), "{error}");
    }
    Ok(())
}

async fn verify(server: &PostgresServer) -> Result<()> {
    let url = server.database()?;
    let error = open(&format!("{url}?sslmode=require"))?.check().await.err();
    ensure!(format!("{error:?}").contains("store.tls.ca_file"), "{error:?}");

    let mut settings = settings(&url);
    settings.tls = TlsSettings::default().ca_file(server.certificate());
    let store = Postgres::new(&settings)?;
    store.check().await?;
    let encrypted = "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
        WHERE application_name = 'schemarouter' AND datname = current_database()";
    same(&server.sql(&url, encrypted)?.into(), json!("t\n"))
}
