//! `schemarouter explain`

use schemarouter::Result;

use super::request::Request;
use crate::{App, setup::Wanted};

pub(crate) async fn run(app: &App, request: &Request) -> Result<()> {
    let router = app.open(Wanted::SourceOf(&request.route)).await?;
    let view = router.view(app.options.principal());
    let explained = view.explain(&request.to_call(&view)?)?;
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
