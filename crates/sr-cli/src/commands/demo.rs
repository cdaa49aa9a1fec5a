//! `schemarouter demo`: real imports, searches and calls against built-in services.

use schemarouter::policy::{Policy, Rule};
use schemarouter::{Call, Failure, Result, Router, Source};
use serde_json::{Value, json};
use sr_ports::stores::Answer;
use sr_toolbox::{Consent, Request, Step, Toolbox, ToolboxSettings};

use super::script::parsed;
use super::search::hits_text;
use crate::{App, console, setup::local_failure};

const SCRIPT: &str = r#"const open = await read("shop.listOrders", {status: "open"});
for (const {id} of open) await stage("shop.addNote", {id, text: "Ships on Monday"});
return open.reduce((sum, order) => sum + order.total, 0)"#;

pub(crate) async fn run(app: &App) -> Result<()> {
    let started = |service: std::io::Result<sr_demo::Mock>| {
        service.map_err(|e| local_failure("start a service", &e))
    };
    let (shop, warehouse, notes) =
        (started(sr_demo::shop())?, started(sr_demo::warehouse())?, started(sr_demo::notes())?);
    let router = Router::builder().policy(Policy::new([Rule::ask("shop.addNote")])?).build()?;
    let mut tour = Tour { router, steps: Vec::new(), text: String::new() };

    tour.import(Source::url("shop", shop.url("/openapi.json"))).await?;
    tour.import(Source::url("warehouse", warehouse.url("/openrpc.json")).read_only("stock_get"))
        .await?;
    tour.import(Source::url("notes", notes.url("/mcp")).read_only("search_notes")).await?;
    tour.search("status of an order");
    let order = Call::new("shop.getOrder").arg("id", 7).fields(["status", "lines[].sku"]);
    tour.call("Read two fields of an order", order).await?;
    let stock = Call::new("warehouse.stock_get").arg("sku", "KETTLE-1");
    tour.call("Call a JSON-RPC method", stock).await?;
    tour.call("Call an MCP tool", Call::new("notes.search_notes").arg("query", "returns")).await?;
    tour.script_and_batch(app).await?;
    tour.write_without_a_rule(Call::new("shop.deleteOrder").arg("id", 7)).await;
    tour.router.shutdown().await;

    let next = "Next, try an API of your own: schemarouter inspect --source PATH_OR_URL";
    app.console
        .result(&json!({"ok": true, "steps": tour.steps}), || format!("{}{next}", tour.text));
    Ok(())
}

/// A router, and a record of what it did.
struct Tour {
    router: Router,
    steps: Vec<Value>,
    text: String,
}

impl Tour {
    async fn import(&mut self, source: Source) -> Result<()> {
        let tool = self.router.add(source).await?;
        let routes: Vec<_> = tool.endpoints().map(|endpoint| endpoint.route().to_owned()).collect();
        let title = format!("Import `{}` ({}) from loopback", tool.name(), tool.kind());
        self.record(&title, json!(routes), &routes.join(", "));
        Ok(())
    }

    fn search(&mut self, query: &str) {
        let hits = self.router.search(query, 3);
        self.record(&format!("Search for \"{query}\""), json!(hits), &hits_text(&hits));
    }

    async fn call(&mut self, title: &str, call: Call) -> Result<()> {
        let title = format!("{title}: {} {}", call.route, json!(call.arguments));
        let output = self.router.call(call).await?;
        self.record(&title, json!(output), &output.data.to_string());
        Ok(())
    }

    async fn script_and_batch(&mut self, app: &App) -> Result<()> {
        let mut settings = ToolboxSettings::default();
        settings.script_engine = Some(app.script_engine.clone());
        // The only script is our own.
        settings.scripts.allow_unconfined = true;
        let toolbox = Toolbox::builder(self.router.clone()).settings(settings).build()?;

        let input = json!({"code": SCRIPT}).to_string();
        let reply = toolbox.dispatch(None, "script", &input).await;
        let (title, ran) =
            ("Sum the open orders in a script, and stage a note for each", parsed(&reply));
        let input = json!({"batch": ran.pointer("/staged/batch")}).to_string();
        self.record(title, ran, &format!("{SCRIPT}\n\n{}", reply.json()));

        let write = |consent| toolbox.handle(Request::new(None, "write", &input).consent(consent));
        let Step::Ask(question) = write(Consent::Askable).await else { return Ok(()) };
        let yes = Consent::Answered { digest: question.digest(), answer: Answer::Granted };
        if let Step::Done(reply) = write(yes).await {
            let text = format!("{}\n\nThe demo answers yes.\n{}", question.text(), reply.json());
            self.record("Write the staged batch, after one approval", parsed(&reply), &text);
        }
        Ok(())
    }

    async fn write_without_a_rule(&mut self, call: Call) {
        let title = format!("Try a write that no rule allows: {}", call.route);
        match self.router.call(call).await {
            Ok(output) => self.record(&title, json!(output), &console::pretty(&output.data)),
            Err(error) => {
                let text = format!("{} ({}): {error}", error.code(), error.outcome());
                self.record(&title, json!(Failure(&error)), &text);
            }
        }
    }

    fn record(&mut self, title: &str, result: Value, text: &str) {
        self.steps.push(json!({"step": title, "result": result}));
        self.text +=
            &format!("{}. {title}\n   {}\n\n", self.steps.len(), text.replace('\n', "\n   "));
    }
}
