//! A large value must not keep an async worker from other calls.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, ThreadId};

use serde_json::{Value, json};
use sr_demo::Reply;
use sr_http::Codec;
use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{RawOutput, Result};
use sr_schema::ValidCall;

use crate::support::*;

/// Tells on which thread it encodes and decodes.
struct Telling(Sender<ThreadId>);

impl Codec for Telling {
    fn encode(&self, call: &ValidCall) -> Result<WireRequest> {
        self.0.send(thread::current().id()).unwrap();
        let mut request = WireRequest::new("POST", "/x");
        request.body = Some(call.arguments()["v"].to_string().into());
        Ok(request)
    }

    fn decode(&self, _: &ValidCall, _: &WireRequest, reply: WireResponse) -> Result<RawOutput> {
        self.0.send(thread::current().id()).unwrap();
        Ok(RawOutput::new(serde_json::from_slice(&reply.body).unwrap()))
    }
}

#[tokio::test]
async fn only_large_values_are_encoded_and_decoded_on_another_thread() {
    let mock = serve(document(json!({"parameters": parameters(&["body_field:v"])})));
    let (source, (tell, threads)) = (source(&mock, json!({})), mpsc::channel());
    let tool = import(&source).await.unwrap().tool;
    let binding = source.context().unwrap().bind_http(&tool, Telling(tell)).unwrap();

    let (small, long, many) = (json!("x"), json!("x".repeat(50_000)), Value::from(vec![0; 50_000]));
    for (argument, result, moved) in [
        (&small, &small, [false, false]),
        (&small, &many, [false, true]),
        (&long, &small, [true, true]),
        (&many, &long, [true, true]),
    ] {
        mock.on("/x", Reply::json(result.clone()));
        let call = authorize(&binding, json!({"v": argument}), json!({}), None).unwrap();
        assert_eq!(binding.invoker().invoke(&call).await.unwrap().data, *result);
        let elsewhere: Vec<_> = threads.try_iter().map(|id| id != thread::current().id()).collect();
        assert_eq!(elsewhere, moved);
    }
}
