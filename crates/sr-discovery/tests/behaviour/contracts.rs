use serde_json::json;
use sr_discovery::Effect;
use sr_login::Suggestion;

use crate::support::*;

#[test]
fn each_method_is_one_endpoint() {
    let compiled = compile(&cabinet()).unwrap();
    assert_eq!(compiled.findings, []);
    let tool = compiled.tool;
    assert_eq!(
        (tool.kind(), tool.title(), tool.endpoints().len()),
        ("discovery", "Cabinet API", 9)
    );

    let rotate = tool.endpoint("secrets.rotate").unwrap();
    assert_eq!(rotate.http.as_ref().unwrap().path, "/cabinet/v1/{name=vaults/*/secrets/*}:rotate");
    assert_eq!((rotate.effect, &rotate.tags[..]), (Effect::Mutating, &["secrets".to_owned()][..]));
    let names: Vec<_> = rotate.parameters.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["name", "fields"]);

    let create = tool.endpoint("files.create").unwrap();
    let types: Vec<_> = create.content_types().collect();
    assert_eq!(types, ["application/json", "application/octet-stream", "multipart/related"]);
}

#[test]
fn a_fingerprint_ignores_siblings_order_and_revision() {
    let fingerprint = |document| {
        let tool = compile(&document).unwrap().tool;
        tool.endpoint("files.create").unwrap().full_fingerprint()
    };
    let mut changed = cabinet_with("/revision", json!("20260102"));
    let methods = changed.pointer_mut("/resources/files/methods").unwrap().as_object_mut().unwrap();
    methods.remove("list");
    methods["create"]["scopes"] = json!(["cabinet", "cloud-platform"]);
    assert_eq!(fingerprint(changed), fingerprint(cabinet()));

    let upload = "/resources/files/methods/create/mediaUpload/protocols/simple/path";
    assert_ne!(fingerprint(cabinet_with(upload, json!("/other"))), fingerprint(cabinet()));
}

#[test]
fn a_login_asks_for_the_fewest_scopes_that_read_everything() {
    let root = "https://cabinet.googleapis.com/";
    let tool = compile(&cabinet_with("/rootUrl", json!(root))).unwrap().tool;
    let login = Suggestion::of(&tool, &root.parse().unwrap()).unwrap();
    assert_eq!(login.token_url.unwrap(), "https://oauth2.googleapis.com/token");
    assert_eq!([login.scopes, login.write_scopes], [["cabinet.readonly"], ["cabinet"]]);
}
