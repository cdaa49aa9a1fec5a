//! A scripted database with one entry type.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_model::Result;
use sr_optimade::Source;
use sr_runtime::{Call, Router};

pub(crate) fn info(entry_types: &[&str]) -> Reply {
    let attributes =
        json!({"api_version": "1.2.0", "entry_types_by_format": {"json": entry_types}});
    Reply::json(json!({"data": {"type": "info", "id": "/", "attributes": attributes}}))
}

/// Declares properties in the manner of both 1.1 and 1.2, and answers every call with `reply`.
pub(crate) fn database(reply: Value) -> Mock {
    let length = json!({"$id": "urn:example:length", "type": ["number"], "x-optimade-type": "float", "x-optimade-unit": "angstrom"});
    let properties = json!({
        "type": {"type": "list"},
        "nsites": {"type": "integer", "description": "The number of sites.\n\n- MUST be queryable."},
        "_lab_gap": {"type": "float", "unit": "eV"},
        "_lab_note": {"type": null, "unit": null},
        "lengths": {"type": ["array"], "x-optimade-unit": "inapplicable", "items": length},
        "species": {"type": ["array", "null"], "x-optimade-unit": "inapplicable",
                    "items": {"type": ["object"], "properties": {"name": {"type": ["string"]}, "radius": length}}},
    });
    let mock = Mock::start().unwrap();
    mock.on("/v1/info", info(&["structures"]));
    mock.on("/v1/info/structures", Reply::json(json!({"data": {"properties": properties}})));
    mock.on("/v1/structures", Reply::json(reply.clone()));
    mock.on("/v1/structures/*", Reply::json(reply));
    mock
}

pub(crate) async fn import(source: Source) -> Result<Router> {
    let router = Router::builder().build()?;
    router.add(source).await?;
    Ok(router)
}

/// Imports the database, forgets the requests that this took, and calls it.
pub(crate) async fn call(mock: &Mock, call: Call) -> Result<sr_runtime::Output> {
    let router = import(Source::url("db", mock.url("/"))).await?;
    mock.take_requests();
    router.call(call).await
}

pub(crate) fn search() -> Call {
    Call::new("db.search_structures")
}

pub(crate) fn get(id: &str) -> Call {
    Call::new("db.get_structures").arg("id", id)
}

pub(crate) fn targets(mock: &Mock) -> Vec<String> {
    mock.requests().into_iter().map(|request| request.target).collect()
}
