//! What a database says about itself at `/info` and `/links`.

use std::collections::BTreeSet;

use serde_json::Value;
use sr_model::{Error, ErrorCode, Result, text};

const MAX_CHILDREN: usize = 50;
const MAX_CHILD_CHARS: usize = 200;

/// The reply of `/info`.
pub(crate) struct Info<'d> {
    root: &'d Value,
    attributes: &'d Value,
}

impl<'d> Info<'d> {
    pub(crate) fn recognise(root: &'d Value) -> Option<Self> {
        let attributes = root.pointer("/data/attributes")?;
        attributes.get("api_version").map(|_| Self { root, attributes })
    }

    pub(crate) fn read(root: &'d Value) -> Result<Self> {
        let invalid = |message| Error::new(ErrorCode::InvalidDocument, message);
        let info = Self::recognise(root)
            .ok_or_else(|| invalid("`/info` is not that of an OPTIMADE database"))?;
        let version =
            info.attributes.get("api_version").and_then(Value::as_str).unwrap_or_default();
        match version.trim_start_matches('v').split('.').next() {
            Some("1") => Ok(info),
            _ => Err(invalid("only OPTIMADE 1.x is supported")),
        }
    }

    pub(crate) fn is_index(&self) -> bool {
        self.attributes.get("is_index").is_some_and(|flag| flag == true)
    }

    /// The types of entry that it serves as JSON.
    pub(crate) fn entry_types(&self) -> BTreeSet<&'d str> {
        let listed =
            self.attributes.pointer("/entry_types_by_format/json").and_then(Value::as_array);
        let names = listed.into_iter().flatten().filter_map(Value::as_str);
        names.filter(|name| !matches!(*name, "info" | "links")).collect()
    }

    /// A member of the provider's account of itself.
    pub(crate) fn provider(&self, member: &str) -> String {
        let provider = self.root.pointer("/meta/provider");
        provider.and_then(|provider| provider.get(member)?.as_str()).unwrap_or_default().to_owned()
    }
}

/// The refusal of an index meta-database, with the databases that its `/links` name.
pub(crate) fn index_refusal(links: Result<Value>) -> Error {
    let children = match &links {
        Ok(links) => list_children(links),
        Err(error) => format!("its databases could not be listed: {error}"),
    };
    let message = format!("this is an index meta-database, which holds no entries; {children}");
    Error::new(ErrorCode::InvalidConfig, message)
        .with_help("set `url` to the base URL of one database")
}

fn list_children(links: &Value) -> String {
    let links = links.get("data").and_then(Value::as_array);
    let mut children = links.into_iter().flatten().filter_map(child);
    let listed: Vec<_> = children.by_ref().take(MAX_CHILDREN).collect();
    match (listed.join(", "), children.count()) {
        (none, _) if none.is_empty() => "it lists no database".to_owned(),
        (all, 0) => format!("it lists {all}"),
        (some, more) => format!("it lists {some} and {more} more"),
    }
}

/// Quoted, because the text is foreign. The list of providers calls its children `external`.
fn child(link: &Value) -> Option<String> {
    let attributes = link.get("attributes")?;
    let link_type = attributes.get("link_type")?.as_str()?;
    // JSON:API writes a link as a string, or as an object with `href`.
    let base_url = attributes.get("base_url")?;
    let url = base_url.get("href").unwrap_or(base_url).as_str()?;
    let [id, url] =
        [link.get("id")?.as_str()?, url].map(|foreign| text::shorten(foreign, MAX_CHILD_CHARS));
    matches!(link_type, "child" | "external").then(|| format!("{id:?} at {url:?}"))
}
