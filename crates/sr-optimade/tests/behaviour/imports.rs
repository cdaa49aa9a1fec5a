use serde_json::json;
use sr_demo::Reply;
use sr_model::{Effect, ErrorCode};
use sr_optimade::Source;
use sr_ports::{Adapter, Import, Imported};
use sr_schema::Fields;

use crate::support::{database, import, info, targets};

async fn imported(url: String) -> Option<Imported> {
    match Source::url("db", url).import(None).await.unwrap() {
        Import::Fresh(imported) => Some(imported),
        Import::Unchanged => None,
    }
}

#[tokio::test]
async fn each_entry_type_gives_two_reads_with_typed_fields_and_units() {
    let mock = database(json!({}));
    let Imported { tool, findings, .. } = imported(mock.url("/")).await.unwrap();
    assert_eq!(findings, []);
    let endpoints: Vec<_> =
        tool.endpoints().map(|endpoint| (endpoint.name.clone(), endpoint.effect)).collect();
    assert_eq!(
        endpoints,
        ["search_structures", "get_structures"].map(|name| (name.to_owned(), Effect::ReadOnly))
    );

    for endpoint in tool.endpoints() {
        let field = |id| Fields::new(&endpoint).get(id).unwrap();
        let units = ["_lab_gap", "lengths", "species", "species[].radius"].map(|id| field(id).unit);
        assert_eq!(json!(units), json!(["eV", "angstrom", null, "angstrom"]));
        assert_eq!(field("_lab_gap").schema["type"], json!(["number", "null"]));
        assert_eq!(field("nsites").description, "The number of sites.");
    }
}

#[tokio::test]
async fn every_usual_spelling_of_the_url_reads_the_same_database() {
    for path in ["", "/", "/v1", "/v1/", "/v1/info"] {
        let mock = database(json!({}));
        imported(mock.url(path)).await;
        assert_eq!(targets(&mock), ["/v1/info", "/v1/info/structures"], "{path}");
    }
    for (path, first) in
        [("/vasp", "/vasp/v1/info"), ("/a/v1.2.0", "/a/v1.2.0/info"), ("/info", "/info")]
    {
        let mock = database(json!({}));
        let error = import(Source::url("db", mock.url(path))).await.err().unwrap();
        assert_eq!(
            (error.code(), targets(&mock)),
            (ErrorCode::UpstreamError, vec![first.to_owned()])
        );
    }
}

#[tokio::test]
async fn an_undescribed_entry_type_costs_only_itself_but_an_outage_fails_the_import() {
    let mock = database(json!({}));
    mock.on("/v1/info", info(&["files", "links", "structures"]));
    let Imported { tool, findings, .. } = imported(mock.url("/")).await.unwrap();
    assert_eq!((tool.endpoints().count(), findings.len()), (2, 1));
    assert_eq!(findings[0].code.as_str(), "entry_type_skipped");

    mock.on("/v1/info/files", Reply::status(503));
    let error = import(Source::url("db", mock.url("/"))).await.err().unwrap();
    assert_eq!(error.code(), ErrorCode::UpstreamError);
}

#[tokio::test]
async fn what_is_not_version_1_is_refused() {
    for reply in [json!({"hello": 1}), json!({"data": {"attributes": {"api_version": "2.0.0"}}})] {
        let mock = database(json!({}));
        mock.on("/v1/info", Reply::json(reply));
        let error = import(Source::url("db", mock.url("/"))).await.err().unwrap();
        assert_eq!(error.code(), ErrorCode::InvalidDocument);
    }
}
