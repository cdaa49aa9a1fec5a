//! What a source's configuration says about paging.

use std::collections::BTreeMap;

use serde::Deserialize;
use sr_model::{Error, ErrorCode, Result, ToolSpec, text::closest};

use crate::slot::Slot;

/// How a source's lists are paged, and how much of one is fetched.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PagingOptions {
    /// Whether endpoints that are not declared are recognised by their names.
    pub detect: bool,
    /// The most pages that are joined.
    pub max_pages: usize,
    /// The most bytes of selected data that are joined.
    pub max_bytes: usize,
    /// Declarations by endpoint name. An empty one turns paging off for its endpoint.
    pub endpoints: BTreeMap<String, Declared>,
}

/// How one endpoint is paged. Dots lead into an argument or a reply.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Declared {
    /// The argument that takes a token.
    pub cursor: Option<String>,
    /// The argument that takes the id of the last record.
    pub after: Option<String>,
    /// The argument that takes a page number.
    pub page: Option<String>,
    /// The argument that takes how many records to pass over.
    pub offset: Option<String>,
    /// The argument that takes the size of a page.
    pub size: Option<String>,
    /// The first page number or offset.
    pub first: Option<u64>,
    /// Where a reply has the next token or URL.
    pub next: Option<String>,
    /// Where a reply has its records.
    pub records: Option<String>,
    /// The member of a record that `after` takes; `id` when absent.
    pub id: Option<String>,
}

impl Default for PagingOptions {
    fn default() -> Self {
        Self { detect: true, max_pages: 100, max_bytes: 64 << 20, endpoints: BTreeMap::new() }
    }
}

impl PagingOptions {
    /// Refuses a declaration of an endpoint or an argument that `tool` does not have.
    ///
    /// # Errors
    /// `invalid_config`.
    pub fn check(&self, tool: &ToolSpec) -> Result<()> {
        for (name, declared) in &self.endpoints {
            let Some(endpoint) = tool.endpoint(name) else {
                let names: Vec<_> = tool.endpoints().map(|it| it.name.clone()).collect();
                let meant = closest(name, names.iter().map(String::as_str));
                return Err(unmatched(name, &format!("endpoint of `{}`", tool.name()), meant));
            };
            let Declared { cursor, after, page, offset, size, .. } = declared;
            for path in [cursor, after, page, offset, size].into_iter().flatten() {
                if Slot::named(&endpoint, path).is_none() {
                    let meant = closest(path, endpoint.parameters.iter().map(|it| &*it.name));
                    return Err(unmatched(path, &format!("argument of `{name}`"), meant));
                }
            }
        }
        Ok(())
    }
}

fn unmatched(name: &str, what: &str, meant: Option<&str>) -> Error {
    let message = format!("`paging` names `{name}`, which is no {what}");
    let help = meant.map(|meant| format!("did you mean `{meant}`?"));
    Error::new(ErrorCode::InvalidConfig, message)
        .with_help(help.unwrap_or_else(|| "`inspect` and `describe` list the names".to_owned()))
}
