//! Calls that wait for a person's answer. The database's clock alone decides what has expired.

use sr_model::Result;
use sr_ports::BoxFuture;
use sr_ports::stores::{
    Answer, ApprovalRecord, ApprovalStore, ParkedCall, ParkingLimit, SignedAnswer,
};

use crate::Postgres;
use crate::columns::{NOW_MS, body, json, key};
use crate::failure::{Fallible, failure};
use crate::pool::Connection;

impl ApprovalStore for Postgres {
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        // One replica at a time counts and adds, so that together they pass no limit.
        let begin = format!(
            "BEGIN; SELECT pg_advisory_xact_lock(1397912690, 2);
            DELETE FROM schemarouter_approvals WHERE expires_at_ms <= {NOW_MS}"
        );
        let transaction = self.pool.bounded(async move {
            let mut connection = self.pool.connection().await?;
            connection.execute(&begin).await?;
            let parked = park(&mut connection, call).await?;
            connection.execute("COMMIT").await?;
            connection.release();
            Ok(parked)
        });
        Box::pin(async { transaction.await? })
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        let sql = format!(
            "SELECT body FROM schemarouter_approvals
            WHERE expires_at_ms > {NOW_MS} AND NOT is_prompt ORDER BY sequence"
        );
        Box::pin(async move { self.pool.query(&sql, &[]).await?.iter().map(body).collect() })
    }

    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>> {
        self.sign(id, SignedAnswer::new(answer, None))
    }

    fn sign<'a>(&'a self, id: &'a str, signed: SignedAnswer) -> BoxFuture<'a, Result<bool>> {
        let waits = format!("id = $1 AND NOT is_answered AND expires_at_ms > {NOW_MS}");
        let read = format!("SELECT sequence, body FROM schemarouter_approvals WHERE {waits}");
        let write = format!(
            "WITH answered AS (
                UPDATE schemarouter_approvals SET is_answered = true, body = $3
                WHERE {waits} AND sequence = $2 RETURNING true)
            INSERT INTO schemarouter_answers (at_ms, body) SELECT {NOW_MS}, $4 FROM answered
            RETURNING true"
        );
        Box::pin(async move {
            let id = key(id);
            let Some(row) = self.pool.query(&read, &[&id]).await?.pop() else { return Ok(false) };
            let sequence: i64 = row.try_get("sequence").map_err(failure)?;
            let mut call: ParkedCall = body(&row)?;
            let record = json(&ApprovalRecord::new(&call, signed.clone()))?;
            call.sign(signed);
            Ok(!self
                .pool
                .query(&write, &[&id, &sequence, &json(&call)?, &record])
                .await?
                .is_empty())
        })
    }

    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        Box::pin(async { Ok(self.spend_signed(digest).await?.map(|signed| signed.answer)) })
    }

    fn spend_signed<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<SignedAnswer>>> {
        let sql = format!(
            "DELETE FROM schemarouter_approvals
            WHERE digest = $1 AND is_answered AND expires_at_ms > {NOW_MS} RETURNING body"
        );
        Box::pin(async move {
            let spent =
                self.pool.query(&sql, &[&key(digest)]).await?.first().map(body::<ParkedCall>);
            Ok(spent.transpose()?.and_then(|call| call.signed()))
        })
    }

    fn count_waiting(&self) -> BoxFuture<'_, Result<u64>> {
        let sql = format!(
            "SELECT count(*)::text AS body FROM schemarouter_approvals
            WHERE expires_at_ms > {NOW_MS} AND NOT is_prompt AND NOT is_answered"
        );
        Box::pin(async move { self.pool.query(&sql, &[]).await?.iter().map(body::<u64>).sum() })
    }

    fn history(&self, limit: u32) -> BoxFuture<'_, Result<Vec<ApprovalRecord>>> {
        const SQL: &str =
            "SELECT body FROM schemarouter_answers ORDER BY at_ms DESC, sequence DESC LIMIT $1";
        let limit = i64::from(limit);
        Box::pin(async move { self.pool.query(SQL, &[&limit]).await?.iter().map(body).collect() })
    }
}

/// The inner error is a refusal, after which the connection is still good.
async fn park(connection: &mut Connection, call: ParkedCall) -> Fallible<Result<ParkedCall>> {
    const SAME: &str = "SELECT body FROM schemarouter_approvals WHERE digest = $1";
    const USAGE: &str = "
        SELECT count(*), coalesce(sum(size), 0),
            count(*) FILTER (WHERE is_own), coalesce(sum(size) FILTER (WHERE is_own), 0)
        FROM (SELECT octet_length(body) AS size, subject IS NOT DISTINCT FROM $1 AS is_own
            FROM schemarouter_approvals) AS calls";
    let (digest, subject) = (key(&call.digest), call.subject.as_deref().map(key));
    if let Some(parked) = connection.query(SAME, &[&digest]).await?.first() {
        return Ok(body(parked));
    }
    let usage = connection.query(USAGE, &[&subject]).await?.pop().ok_or("nothing was counted")?;
    let used = |column: usize| usage.try_get(column).map(i64::unsigned_abs);
    let (text, total, own) = (json(&call)?, (used(0)?, used(1)?), (used(2)?, used(3)?));
    if let Some(reason) = ParkingLimit::refusal(text.len() as u64, total, own) {
        return Ok(Err(failure(reason)));
    }
    let insert = format!(
        "INSERT INTO schemarouter_approvals
            (id, digest, subject, is_prompt, is_answered, expires_at_ms, body)
        VALUES ($1, $2, $3, $4, $5, {NOW_MS} + $6, $7)"
    );
    let (id, is_answered) = (key(&call.id), call.answer.is_some());
    let left = call.time_left().as_millis().min(1 << 60) as i64;
    connection
        .query(&insert, &[&id, &digest, &subject, &call.is_prompt, &is_answered, &left, &text])
        .await?;
    Ok(Ok(call))
}
