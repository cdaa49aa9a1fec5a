use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::hmac;
use serde_json::json;
use sr_console::WebhookSettings;
use sr_demo::{Mock, Reply};

use crate::support::{ORIGIN, Site, decode, note};

const KEY: [u8; 32] = [9; 32];

#[tokio::test]
async fn a_parked_call_is_announced_once_with_a_signature_and_no_arguments() {
    let receiver = Mock::start().unwrap();
    receiver.on_each("/hook", [Reply::status(503), Reply::status(204)]);
    let secret = format!("whsec_{}", BASE64_STANDARD.encode(KEY));
    let site =
        Site::start(json!({"webhook": {"url": receiver.url("/hook"), "secret": secret}})).await;
    let id = site.park("analyst", &note("private words")).await;
    site.assert_waits("analyst", &note("private words"), &id).await;
    let retried = async {
        while receiver.requests().len() < 2 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), retried).await.unwrap();

    let requests = receiver.requests();
    let times: Vec<_> = requests.iter().map(|it| it.header("webhook-timestamp").unwrap()).collect();
    assert!(times.len() == 2 && times[0] != times[1], "the second is a retry: {times:?}");
    let (request, body) = (&requests[1], requests[1].text());
    let signature = request.header("webhook-signature").unwrap().strip_prefix("v1,").unwrap();
    let (key, signed) =
        (hmac::Key::new(hmac::HMAC_SHA256, &KEY), format!("{id}.{}.{body}", times[1]));
    hmac::verify(&key, signed.as_bytes(), &BASE64_STANDARD.decode(signature).unwrap()).unwrap();
    let data = &request.json().unwrap()["data"];
    assert_eq!((&data["subject"], &data["routes"]), (&json!("analyst"), &json!(["shop.addNote"])));
    assert_eq!(data["url"], format!("{ORIGIN}/console/approvals/{id}"));
    assert!(!body.contains("private"));
}

#[test]
fn a_webhook_needs_a_private_way_and_a_real_key() {
    let long = "a secret of more than twenty-four bytes";
    for (url, secret) in [("http://chat.example", long), ("https://chat.example", "short")] {
        let settings: WebhookSettings = decode(json!({"url": url, "secret": secret}));
        assert!(settings.listener(None).unwrap_err().message().contains("`webhook."));
    }
}
