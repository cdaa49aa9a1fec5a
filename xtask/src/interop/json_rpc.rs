//! A fastapi-jsonrpc server with the OpenRPC document that it generates.

use anyhow::Result;
use serde_json::json;

use super::lab::{Lab, mentions, same};

pub(super) fn run(lab: &Lab) -> Result<()> {
    let (_server, origin) = lab.serve_script("json_rpc_server.py")?;
    let sources = json!({"bank": {"url": origin + "/openrpc.json", "read_only": ["get_*"]}});
    let reader = lab.cli(&json!({"sources": sources}))?;
    let writer = lab.cli(&json!({"sources": sources, "policy": [{"allow": "bank.withdraw"}]}))?;
    let balance = || reader.call("bank.get_account", json!({"number": 1}), &["balance.amount"]);
    let withdrawal =
        |amount: u64| json!({"number": 1, "money": {"amount": amount, "currency": "EUR"}});

    lab.check("imports its document", || reader.imports(2));
    lab.check("an unclassified method is refused by default", || {
        reader.fails("bank.withdraw", withdrawal(30), "policy_denied", "not_sent").map(drop)
    });
    lab.check("a result is validated and projected", || {
        same(&balance()?, json!({"balance.amount": 100}))
    });
    lab.check("an allowed method takes effect", || {
        writer.call("bank.withdraw", withdrawal(30), &[])?;
        same(&balance()?, json!({"balance.amount": 70}))
    });
    lab.check("an application error keeps its message", || {
        let failure =
            writer.fails("bank.withdraw", withdrawal(500), "upstream_error", "unknown")?;
        mentions(&failure, "Not enough money")
    });
    Ok(())
}
