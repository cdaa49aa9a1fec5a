//! Runs case files through a real router against a server on loopback.
//!
//! A file maps a sentence to a [`Case`]: one operation, the findings that it earns, and calls with
//! the bytes that they send or the code that they are refused with. Keys that start with `x-` only
//! hold YAML anchors.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};
use sr_demo::{Mock, Reply, Request};
use sr_http::SourceSettings;
use sr_model::{Compiled, Limits};
use sr_openapi::{OpenApi, Options, Source};
use sr_resolve::{Bundle, Document};
use sr_runtime::{Call, Pin, Policy, Router, Rule};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    /// 3.0.3 unless given.
    version: Option<String>,
    /// `post` with a `requestBody` and `get` without, unless given.
    method: Option<String>,
    /// `/x` unless given.
    path: Option<String>,
    operation: Map<String, Value>,
    /// Further members of the Path Item and of the document.
    item: Map<String, Value>,
    root: Map<String, Value>,
    source: Map<String, Value>,
    pin: Map<String, Value>,
    findings: BTreeSet<String>,
    calls: Vec<Exchange>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Exchange {
    args: Map<String, Value>,
    content_type: Option<String>,
    reply: Option<Answer>,
    method: Option<String>,
    target: Option<String>,
    /// `null` for one that must be absent.
    headers: BTreeMap<String, Option<String>>,
    /// One character for each byte where it is not UTF-8. A multipart boundary is written `B`.
    body: Option<String>,
    #[serde(deserialize_with = "present")]
    data: Option<Value>,
    warnings: usize,
    /// Without a `reply`, nothing may have been sent.
    error: Option<String>,
    /// Whether the error's help names the `lenient` setting.
    names_lenient: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Answer {
    status: Option<u16>,
    r#type: Option<String>,
    text: String,
    base64: String,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// One test for each named file in `cases/`.
macro_rules! case_files {
    ($($name:ident),*) => {$(
        #[tokio::test]
        async fn $name() {
            support::run(include_str!(concat!("cases/", stringify!($name), ".yaml"))).await;
        }
    )*};
}
pub(crate) use case_files;

pub(crate) fn parse(text: &str) -> Value {
    Document::parse("test.yaml", text.as_bytes(), &Limits::LARGE).unwrap().into_root()
}

pub(crate) fn compile(document: Value) -> sr_model::Result<Compiled> {
    let bundle = Bundle::local(Document::from_value("test.json", document));
    sr_openapi::compile("api", &bundle, &Options::default())
}

pub(crate) async fn run(file: &str) {
    let mut faults = Vec::new();
    let Value::Object(cases) = parse(file) else { panic!("a case file is a mapping") };
    for (name, case) in cases.into_iter().filter(|(name, _)| !name.starts_with("x-")) {
        let case = Case::deserialize(case).unwrap_or_else(|why| panic!("{name}: {why}"));
        assert!(!case.calls.is_empty(), "{name} makes no call");
        faults.extend(case.faults().await.into_iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// Records a fault unless nothing is wanted or it is what was got.
fn compare<T: PartialEq + std::fmt::Debug>(faults: &mut Vec<String>, got: T, wanted: Option<T>) {
    let differs = wanted.filter(|wanted| *wanted != got);
    faults.extend(differs.map(|wanted| format!("got {got:?}, wanted {wanted:?}")));
}

impl Case {
    async fn faults(&self) -> Vec<String> {
        let mock = Mock::start().unwrap();
        mock.on("/spec", Reply::json(self.document()));
        let policy = Policy::new([Rule::allow("*")]).unwrap();
        let router = Router::builder().policy(policy).build().unwrap();
        if let Err(error) = router.add(self.source(&mock)).await {
            return vec![format!("not imported: {error}")];
        }
        let mut faults = Vec::new();
        let report = serde_json::to_value(router.inspect(None).unwrap()).unwrap();
        let findings = report["tools"][0]["findings"].as_array().unwrap();
        let codes = findings.iter().map(|finding| finding["code"].as_str().unwrap().to_owned());
        compare(&mut faults, &codes.collect(), Some(&self.findings));
        for exchange in &self.calls {
            mock.take_requests();
            let (found, args) = (exchange.faults(&router, &mock).await, json!(exchange.args));
            faults.extend(found.into_iter().map(|fault| format!("{args}: {fault}")));
        }
        faults
    }

    fn document(&self) -> Value {
        let usual = if self.operation.contains_key("requestBody") { "post" } else { "get" };
        let mut item = self.item.clone();
        if !self.operation.is_empty() || item.is_empty() {
            let mut operation = self.operation.clone();
            operation.insert("operationId".into(), "op".into());
            item.insert(self.method.as_deref().unwrap_or(usual).into(), operation.into());
        }
        let version = self.version.as_deref().unwrap_or("3.0.3");
        let mut root = self.root.clone();
        root.insert(if version == "2.0" { "swagger" } else { "openapi" }.into(), version.into());
        root.insert("paths".into(), json!({self.path.as_deref().unwrap_or("/x"): item}));
        root.into()
    }

    fn source(&self, mock: &Mock) -> Source {
        let mut settings = self.source.clone();
        settings.insert("url".into(), mock.url("/spec").into());
        let mut settings = SourceSettings::deserialize(Value::Object(settings)).unwrap();
        settings.name = "api".into();
        let pin = |source: Source, (name, value): (_, &Value)| {
            source.pin(name, Pin::constant(value.clone()))
        };
        self.pin.iter().fold(Source::new(settings, OpenApi::default()), pin)
    }
}

impl Exchange {
    async fn faults(&self, router: &Router, mock: &Mock) -> Vec<String> {
        mock.on("*", self.reply.as_ref().map_or(Reply::status(204), Answer::to_reply));
        let mut call = Call::new("api.op").args(self.args.clone());
        call.content_type.clone_from(&self.content_type);
        let result = router.call(call).await;
        let requests = mock.take_requests();
        let mut faults = Vec::new();
        let is_sent = self.error.is_none() || self.reply.is_some();
        compare(&mut faults, requests.len(), Some(is_sent.into()));
        match result {
            Ok(output) => {
                compare(&mut faults, &None, Some(&self.error));
                compare(&mut faults, &output.data, self.data.as_ref());
                compare(&mut faults, output.warnings.len(), Some(self.warnings));
            }
            Err(error) if self.error == Some(error.code().to_string()) => {
                let names_lenient = error.help().is_some_and(|help| help.contains("`lenient"));
                compare(&mut faults, names_lenient, self.names_lenient);
            }
            Err(error) => faults.push(format!("failed with {}: {error}", error.code())),
        }
        requests.iter().for_each(|request| self.compare_request(request, &mut faults));
        faults
    }

    fn compare_request(&self, request: &Request, faults: &mut Vec<String>) {
        let boundary = request.header("content-type").and_then(|it| it.split_once("boundary="));
        let plain = |bytes: &[u8]| {
            let text = String::from_utf8(bytes.to_vec());
            let text = text.unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect());
            boundary.map_or(text.clone(), |(_, boundary)| text.replace(boundary, "B"))
        };
        compare(faults, &request.method, self.method.as_ref());
        compare(faults, &request.target, self.target.as_ref());
        compare(faults, &plain(&request.body), self.body.as_ref());
        for (name, wanted) in &self.headers {
            let got = request.headers.get(name).map(|value| plain(value.as_bytes()));
            compare(faults, (name, &got), Some((name, wanted)));
        }
    }
}

impl Answer {
    fn to_reply(&self) -> Reply {
        let body = [self.text.as_bytes(), &BASE64_STANDARD.decode(&self.base64).unwrap()].concat();
        let reply = Reply::status(self.status.unwrap_or(200)).body(body);
        self.r#type.iter().fold(reply, |reply, media_type| reply.header("Content-Type", media_type))
    }
}
