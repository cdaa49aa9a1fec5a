use serde_json::json;
use sr_demo::Reply;
use sr_model::ErrorCode;
use sr_runtime::Call;
use sr_schema::File;

use crate::support::*;

const SECRET: &str = "vaults/a b/secrets/é%2F";

#[tokio::test]
async fn a_whole_job_pages_downloads_and_uploads() {
    let api = Api::cabinet().await;
    api.mock.on_request("GET /cabinet/v1/files", |request| {
        Reply::json(match request.query("pageToken").as_deref() {
            None => json!({"files": [{"id": "1", "name": "a.txt"}], "nextPageToken": "p+2="}),
            // Google leaves an empty list out, also where more pages follow.
            Some("p+2=") => json!({"nextPageToken": "p3"}),
            Some(_) => json!({"files": [{"id": "2", "name": "b.png"}]}),
        })
    });
    let picture = [0x89, b'P', 0, 0xff, b'\r', b'\n'];
    api.mock.on("/cabinet/v1/files/2", Reply::bytes("image/png", picture.to_vec()));
    let run = api.router.run().start();

    let listed = run.all_pages(call("files.list", json!({})).fields(["files[].id"])).await.unwrap();
    assert_eq!(listed.data, json!({"files": [{"id": "1"}, {"id": "2"}]}));
    assert!(listed.paging.unwrap().complete);

    let download = call("files.get", json!({"id": listed.data["files"][1]["id"], "alt": "media"}));
    let file = File::take_from(&mut run.answer(download).await.unwrap());
    let request = api.mock.take_requests().pop().unwrap();
    assert_eq!(request.target, "/cabinet/v1/files/2?alt=media");
    assert_eq!(request.header("accept"), Some("*/*"));

    // The description goes first, in whatever order the arguments come.
    let upload = Call::new("c.files.create").content_type("multipart/related");
    let upload = upload.arg("media_body", file).arg("name", "copy.png");
    let request = api.sent(upload).await;
    assert_eq!(request.target, "/upload/cabinet/v1/files?uploadType=multipart");
    assert!(request.header("content-type").unwrap().starts_with("multipart/related; boundary="));
    let find = |part: &[u8]| request.body.windows(part.len()).position(|it| it == part).unwrap();
    let metadata = find(b"application/json\r\n\r\n{\"name\":\"copy.png\"}\r\n--");
    assert!(metadata < find(&[&b"image/png\r\n\r\n"[..], &picture, b"\r\n--"].concat()));
}

#[tokio::test]
async fn a_file_alone_is_the_body() {
    let api = Api::cabinet().await;
    let alone = call("files.create", json!({"body": {"$text": "hi"}}));
    let request = api.sent(alone.content_type("application/octet-stream")).await;
    assert_eq!(request.target, "/upload/cabinet/v1/files?uploadType=media");
    assert_eq!(request.body, "hi");

    let cover = call("files.setCover", json!({"id": "1", "body": {"$text": "hi"}}));
    let request = api.sent(cover.content_type("image/jpeg")).await;
    assert_eq!(request.target, "/upload/cabinet/v1/files/1/cover?uploadType=media");
    assert_eq!(request.header("content-type"), Some("image/jpeg"));
}

#[tokio::test]
async fn a_download_is_exact_whatever_it_holds() {
    let api = Api::cabinet().await;
    let files = [("application/json", "{ \"id\": 5 }\n"), ("text/html", "<p>"), ("text/csv", "")];
    for (media_type, content) in files {
        api.mock.on("/cabinet/v1/files/*", Reply::bytes(media_type, content));
        let get = call("files.get", json!({"id": "1", "alt": "media"}));
        for download in [get, call("files.export", json!({"id": "1"}))] {
            let output = api.router.call(download).await.unwrap();
            assert_eq!((output.data, output.warnings), (json!(content), Vec::new()));
        }
    }
    api.mock.on("/cabinet/v1/files/*", Reply::json(json!({"id": 5})));
    let error = api.router.call(call("files.get", json!({"id": "1"}))).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidResponse);
}

#[tokio::test]
async fn a_resource_name_keeps_its_slashes_and_nothing_else() {
    let api = Api::cabinet().await;
    let request = api.sent(call("secrets.get", json!({"name": SECRET}))).await;
    assert_eq!(request.target, "/cabinet/v1/vaults/a%20b/secrets/%C3%A9%252F");
    assert_eq!(request.header("x-goog-api-version"), Some("2026-01-01"));
    let request = api.sent(call("files.get", json!({"id": "a/b"}))).await;
    assert_eq!(request.target, "/cabinet/v1/files/a%2Fb");
}

#[tokio::test]
async fn a_post_without_content_still_states_its_length() {
    let api = Api::cabinet().await;
    assert_eq!(api.sent(call("secrets.rotate", json!({"name": SECRET}))).await.body, "{}");
    let request = api.sent(call("secrets.disable", json!({"name": SECRET}))).await;
    assert_eq!(request.header("content-length"), Some("0"));
}

#[tokio::test]
async fn parameters_repeat_and_keep_their_bounds() {
    let api = Api::cabinet().await;
    let list = call("files.list", json!({"label": ["a", "b,c"], "pageSize": 100, "fields": "*"}));
    let target = "/cabinet/v1/files?label=a&label=b%2Cc&pageSize=100&fields=%2A";
    assert_eq!(api.sent(list).await.target, target);
    let too_many = call("files.list", json!({"pageSize": 101}));
    assert_eq!(api.refusal(too_many).await, ErrorCode::InvalidArguments);
}

#[tokio::test]
async fn fields_cannot_make_the_first_page_look_like_the_last() {
    let api = Api::cabinet().await;
    let list = |fields: &str| call("files.list", json!({"fields": fields}));
    assert_eq!(api.refusal(list("files(*)")).await, ErrorCode::InvalidArguments);
    api.sent(list("files(id),nextPageToken")).await;
    api.sent(call("files.get", json!({"id": "1", "fields": "name"}))).await;
}

#[tokio::test]
async fn a_long_integer_is_a_string_and_a_read_only_field_needs_lenient() {
    let api = Api::cabinet().await;
    let file = json!({"quota": "9223372036854775807", "labels": {"any": [null]}});
    assert_eq!(api.sent(call("files.create", file.clone())).await.json(), Some(file));
    for refused in [json!({"quota": 1}), json!({"id": "1"}), json!({"owner": {}})] {
        assert_eq!(api.refusal(call("files.create", refused)).await, ErrorCode::InvalidArguments);
    }
    let lenient = Api::new(cabinet(), json!([]), |source| source.lenient(true)).await;
    assert_eq!(lenient.sent(call("files.create", json!({"id": "1"}))).await.body, r#"{"id":"1"}"#);
}

#[tokio::test]
async fn older_apis_get_their_wrapper_and_are_asked_for_json() {
    let mut document = cabinet_with("/features", json!(["dataWrapper"]));
    document["parameters"]["alt"]["default"] = json!("atom");
    let api = Api::new(document, json!([]), |source| source).await;
    let request = api.sent(call("files.create", json!({"data": {"name": "a"}}))).await;
    assert_eq!(request.target, "/cabinet/v1/files?alt=json");
    assert_eq!(request.json(), Some(json!({"data": {"name": "a"}})));
}

#[tokio::test]
async fn an_http_body_stands_for_any_body() {
    let members = json!({"contentType": {"type": "string"}, "data": {"type": "string"}});
    let mut document = cabinet_with("/schemas/HttpBody", json!({"properties": members}));
    let raw = json!({"$ref": "HttpBody"});
    document["methods"] =
        json!({"ask": {"httpMethod": "POST", "path": "ask", "request": raw, "response": raw}});
    let api = Api::new(document, json!([]), |source| source).await;
    api.mock.on("/cabinet/v1/ask", Reply::bytes("text/csv", "a,b"));
    let output = api.router.call(call("ask", json!({"body": {"data": [1]}}))).await.unwrap();
    assert_eq!(output.data, "a,b");
    assert_eq!(api.mock.requests()[0].json(), Some(json!({"data": [1]})));
}
