//! The configurations that `docs/team.md` gives, with this machine's addresses.

use anyhow::{Context, Result, ensure};

const PAGE: &str = include_str!("../../../docs/team.md");

/// The page's first block in `language`, with each text replaced. None of its hosts may remain.
pub(super) fn block(language: &str, replacements: &[(&str, &str)]) -> Result<String> {
    let rest = PAGE.split_once(&format!("```{language}\n")).map(|(_, rest)| rest);
    let block = rest.and_then(|rest| rest.split("```").next());
    let mut block = block.with_context(|| format!("the page has no {language} block"))?.to_owned();
    for (written, local) in replacements {
        ensure!(block.contains(written), "the page's {language} block no longer has `{written}`");
        block = block.replace(written, local);
    }
    ensure!(!block.contains(".example"), "a host was not replaced in:\n{block}");
    Ok(block)
}
