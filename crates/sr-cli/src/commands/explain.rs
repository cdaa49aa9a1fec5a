//! `schemarouter explain`

use schemarouter::Result;

use super::request::Request;
use crate::{App, setup::Wanted};

pub(crate) async fn run(app: &App, request: &Request) -> Result<()> {
    let router = app.open(Wanted::SourceOf(&request.route)).await?;
    let view = router.view(app.options.principal());
    // An operator is told about a route that the principal cannot see.
    let (source, name) = request.route.split_once('.').unwrap_or_default();
    let call = match router.tool(source).ok().and_then(|tool| tool.endpoint(name)) {
        Some(endpoint) => request.call_of(&endpoint)?,
        None => request.to_call(&view)?,
    };
    let explained = view.explain(&call)?;
    app.console.result(&explained, || {
        let mut text =
            format!("{} ({}): {}", explained.route, explained.effect, explained.explanation);
        for rule in &explained.rules {
            text += &format!("\n  rule {}: {}", rule.number, rule.rule);
        }
        if !explained.pinned.is_empty() {
            text += &format!("\n  pinned: {}", explained.pinned.join(", "));
        }
        text
    });
    Ok(())
}
