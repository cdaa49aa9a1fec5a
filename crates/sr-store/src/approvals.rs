//! Calls that wait for a person's answer. Every write first deletes those that have expired.

use rusqlite::{Connection, Params, params};
use sr_model::Result;
use sr_ports::BoxFuture;
use sr_ports::stores::{
    Answer, ApprovalRecord, ApprovalStore, ParkedCall, ParkingLimit, SignedAnswer,
};

use crate::Store;
use crate::database::{Fallible, NOW_MS, bodies};

impl ApprovalStore for Store {
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        Box::pin(self.run(move |database| database.write(|tables| park(tables, call))))
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        let sql = format!(
            "SELECT body FROM approvals
            WHERE expires_at_ms > {NOW_MS} AND body ->> 'is_prompt' IS NULL ORDER BY rowid"
        );
        Box::pin(self.run(move |database| database.read(&sql, [])))
    }

    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>> {
        self.sign(id, SignedAnswer::new(answer, None))
    }

    fn sign<'a>(&'a self, id: &'a str, signed: SignedAnswer) -> BoxFuture<'a, Result<bool>> {
        let id = id.to_owned();
        Box::pin(self.run(move |database| {
            Ok(database.exists() && database.write(|tables| sign(tables, &id, signed))?)
        }))
    }

    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        Box::pin(async { Ok(self.spend_signed(digest).await?.map(|signed| signed.answer)) })
    }

    fn spend_signed<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<SignedAnswer>>> {
        const SQL: &str = "DELETE FROM approvals WHERE digest = ? AND body ->> 'answer' NOT NULL
            RETURNING body";
        let digest = digest.to_owned();
        Box::pin(self.run(move |database| {
            if !database.exists() {
                return Ok(None);
            }
            let spent = database.write(|tables| bodies(tables, SQL, [digest]))?.pop();
            if spent.is_some() {
                database.erase_deleted();
            }
            Ok(spent)
        }))
    }

    fn count_waiting(&self) -> BoxFuture<'_, Result<u64>> {
        let sql = format!(
            "SELECT json_quote(count(*)) FROM approvals WHERE expires_at_ms > {NOW_MS}
            AND body ->> 'is_prompt' IS NULL AND body ->> 'answer' IS NULL"
        );
        Box::pin(self.run(move |database| Ok(database.read(&sql, [])?.pop().unwrap_or(0))))
    }

    fn history(&self, limit: u32) -> BoxFuture<'_, Result<Vec<ApprovalRecord>>> {
        const SQL: &str = "SELECT body FROM answers ORDER BY at_ms DESC, rowid DESC LIMIT ?";
        Box::pin(self.run(move |database| database.read(SQL, [limit])))
    }
}

fn park(tables: &Connection, call: ParkedCall) -> Fallible<ParkedCall> {
    const SAME: &str = "SELECT body FROM approvals WHERE digest = ?";
    if let Some(parked) = bodies(tables, SAME, [&call.digest])?.pop() {
        return Ok(parked);
    }
    let body = serde_json::to_string(&call)?;
    let own = usage(tables, "WHERE json_extract(body, '$.subject') IS ?", [&call.subject])?;
    if let Some(reason) = ParkingLimit::refusal(body.len() as u64, usage(tables, "", [])?, own) {
        return Err(reason.into());
    }
    let expires = i64::try_from(call.expires_at_ms).unwrap_or(i64::MAX);
    let row = params![call.id, call.digest, expires, body];
    tables.execute("INSERT INTO approvals VALUES (?, ?, ?, ?)", row)?;
    Ok(call)
}

/// The number and the bytes of the calls that `filter` selects.
fn usage(tables: &Connection, filter: &str, params: impl Params) -> Fallible<(u64, u64)> {
    let sql = format!(
        "SELECT json_array(count(*), ifnull(sum(length(CAST(body AS BLOB))), 0)) FROM approvals {filter}"
    );
    Ok(bodies(tables, &sql, params)?.pop().unwrap_or_default())
}

fn sign(tables: &Connection, id: &str, signed: SignedAnswer) -> Fallible<bool> {
    const WAITING: &str = "SELECT body FROM approvals WHERE id = ? AND body ->> 'answer' IS NULL";
    let Some(mut call) = bodies::<ParkedCall>(tables, WAITING, [id])?.pop() else {
        return Ok(false);
    };
    let record = serde_json::to_string(&ApprovalRecord::new(&call, signed.clone()))?;
    call.sign(signed);
    let row = params![serde_json::to_string(&call)?, id];
    tables.execute("UPDATE approvals SET body = ? WHERE id = ?", row)?;
    tables.execute(&format!("INSERT INTO answers VALUES ({NOW_MS}, ?)"), [record])?;
    Ok(true)
}
