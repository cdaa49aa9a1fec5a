//! A Strawberry server, imported by introspection.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::cli::{Cli, TOKEN_REFERENCE};
use super::lab::{Lab, has, mentions, same};

const TOKEN: &str = "library-token";

pub(super) fn run(lab: &Lab) -> Result<()> {
    let (_server, origin) = lab.serve_script("strawberry_server.py")?;
    let url = format!("{origin}/graphql");
    let source = json!({"url": url, "auth": {"bearer": TOKEN}, "hide": ["Author.address"]});
    let reader = lab.cli(&json!({"sources": {"library": source}}))?;
    let writer =
        lab.cli(&json!({"sources": {"library": source}, "policy": [{"allow": "library.*"}]}))?;
    let ada = || json!({"by": {"id": "1"}});
    let all_pages = |route: &str, arguments: Value, field: &str| {
        let arguments = arguments.to_string();
        let all = reader.json(&[
            "call",
            route,
            "--args",
            &arguments,
            "--fields",
            field,
            "--all-pages",
        ])?;
        has(&all, "/paging/complete", true).map(|()| all)
    };

    lab.check("`add` alone imports it, and search finds a query", || {
        let added = Cli::added(lab.binary, &["library", &url, "--bearer", TOKEN_REFERENCE], TOKEN)?;
        added.imports(4)?;
        added.finds("look up an author", "library.author")
    });
    lab.check("a hidden field of a type is not asked for", || {
        same(&reader.call("library.author", ada(), &[])?, json!({"id": "1", "name": "Ada"}))
    });
    lab.check("@oneOf is enforced before sending", || {
        let both = json!({"by": {"id": "1", "name": "Ada"}});
        reader.fails("library.author", both, "invalid_arguments", "not_sent").map(drop)
    });
    lab.check("the types of a union may differ on a field", || {
        let names = reader.call("library.everything", json!({}), &["name"])?;
        same(&names, json!([{"name": "Ada"}, {"name": 7}]))
    });
    lab.check("partial data comes with its errors", || {
        let result = reader.json(&["call", "library.books", "first=1"])?;
        has(&result, "/data/edges/0/node/title", "Book 0")?;
        mentions(&result, "The ratings are offline")
    });
    lab.check("a connection is paged in both directions", || {
        [json!({"first": 10}), json!({"last": 10})].into_iter().try_for_each(|size| {
            has_length(&all_pages("library.books", size, "edges[].node.title")?, "/data/edges", 25)
        })
    });
    lab.check("a connection inside a result is filtered and paged", || {
        let books = json!({"books": {"first": 5, "genre": "POETRY"}});
        let arguments = json!({"by": {"name": "Ada"}, "field_arguments": books});
        let all = all_pages("library.author", arguments, "books.edges[].node.title")?;
        has_length(&all, "/data/books/edges", 12)
    });
    lab.check("a mutation needs a rule, and then takes effect", || {
        let rename = json!({"name": "Grace"});
        reader.fails("library.renameAuthor", rename.clone(), "policy_denied", "not_sent")?;
        writer.call("library.renameAuthor", rename, &[])?;
        same(&reader.call("library.author", ada(), &["name"])?, json!({"name": "Grace"}))
    });
    lab.check("a mutation that fails has an unknown outcome", || {
        let failure = writer.fails(
            "library.renameAuthor",
            json!({"name": ""}),
            "upstream_error",
            "unknown",
        )?;
        mentions(&failure, "A name cannot be empty")
    });
    lab.check("without introspection, it asks for a file", || {
        let closed =
            lab.cli(&json!({"sources": {"library": {"url": origin + "/closed/graphql"}}}))?;
        let output = closed.command().args(["--json", "check"]).output()?;
        mentions(&String::from_utf8_lossy(&output.stdout).into(), "`file`")
    });
    Ok(())
}

fn has_length(value: &Value, pointer: &str, length: usize) -> Result<()> {
    let found = value.pointer(pointer).and_then(Value::as_array).map(Vec::len);
    ensure!(found == Some(length), "expected {length} items at {pointer} of {value}");
    Ok(())
}
