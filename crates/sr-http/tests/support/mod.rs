//! A toy protocol, whose document is a contract and whose codec checks nothing, so that every
//! refusal in these tests is this crate's. Every server is a mock on loopback.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_http::{Codec, Context, Protocol, SourceSettings};
use sr_model::wire::{WireRequest, WireResponse};
use sr_model::{Compiled, Error, ErrorCode, Location, RawOutput, Result, ToolDraft, ToolSpec};
use sr_policy::{Authorized, Ledger, Policy, Principal};
use sr_ports::{Adapter, Binding, BoxFuture, Import, Imported};
use sr_resolve::Document;
use sr_schema::{ValidCall, Validators};
use sr_transport::ProxySettings;

pub(crate) const TOKEN: &str = "s3cret-token";

pub(crate) type Source = sr_http::Source<Toy>;

pub(crate) struct Toy(pub(crate) &'static str);

impl Default for Toy {
    fn default() -> Self {
        Self("toy")
    }
}

impl Protocol for Toy {
    fn kind(&self) -> &str {
        self.0
    }

    fn recognises(&self, root: &Value) -> bool {
        root["kind"] == self.0
    }

    fn compile<'a>(
        &'a self,
        cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        let (name, kind) = (cx.settings().name.clone(), self.0.to_owned());
        Box::pin(cx.compile_bundle(document, |bundle| {
            let mut draft: ToolDraft =
                serde_json::from_value(bundle.root().value().clone()).unwrap();
            (draft.name, draft.kind) = (name, kind);
            Ok(Compiled::new(ToolSpec::new(draft)?, Vec::new()))
        }))
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        cx.bind_http(tool, Naive)
    }
}

struct Naive;

impl Codec for Naive {
    fn encode(&self, call: &ValidCall) -> Result<WireRequest> {
        let mut request = WireRequest::new("POST", &call.endpoint().http.as_ref().unwrap().path);
        let (mut query, mut form, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for (name, value) in call.arguments() {
            let text = |value: &Value| value.as_str().unwrap().to_owned();
            let pairs: Vec<_> = match value {
                Value::Object(members) => {
                    members.iter().map(|(k, v)| (k.clone(), text(v))).collect()
                }
                Value::Array(items) => {
                    items.iter().map(|item| (name.clone(), text(item))).collect()
                }
                _ => vec![(name.clone(), text(value))],
            };
            match call.endpoint().parameter(name).unwrap().location {
                Location::Path => request.path = request.path.replace("{id}", &text(value)),
                Location::Header => request.headers.extend(pairs),
                Location::Query => query.extend(pairs),
                Location::Body => parts.extend(pairs),
                _ => form.extend(pairs),
            }
        }
        let encoded =
            |pairs| form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        request.query = encoded(query);
        let part = |(name, text): &(String, String)| {
            format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{text}\r\n")
        };
        let (media_type, body) = match parts.is_empty() {
            true => ("application/x-www-form-urlencoded", encoded(form)),
            false => ("multipart/form-data; boundary=b", parts.iter().map(part).collect()),
        };
        request.headers.push(("Content-Type".into(), media_type.into()));
        request.body = Some(body.into());
        Ok(request)
    }

    fn decode(&self, _: &ValidCall, _: &WireRequest, reply: WireResponse) -> Result<RawOutput> {
        assert_eq!(reply.header("set-cookie"), None);
        let data = serde_json::from_slice(&reply.body);
        Ok(RawOutput::new(data.map_err(|_| Error::new(ErrorCode::InvalidResponse, "not JSON"))?))
    }
}

/// A document with one endpoint, `op`, at `/x`. `more` adds to that endpoint or overrides it.
pub(crate) fn document(more: Value) -> Value {
    let mut endpoint =
        json!({"name": "op", "effect": "read_only", "http": {"method": "POST", "path": "/x"}});
    endpoint.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({"kind": "toy", "endpoints": [endpoint]})
}

/// Optional parameters, each given as `location:name`.
pub(crate) fn parameters(places: &[&str]) -> Value {
    let parameter = |(location, name)| {
        json!({"name": name, "wire_name": name, "location": location, "required": false,
               "schema": {}, "style": "form", "explode": true})
    };
    places.iter().map(|place| parameter(place.split_once(':').unwrap())).collect()
}

/// Serves `document` at `/spec/api`, and `{}` everywhere else.
pub(crate) fn serve(document: Value) -> Mock {
    let mock = Mock::serving(|_| Reply::json(json!({}))).unwrap();
    mock.on("/spec/api", Reply::json(document));
    mock
}

/// The source of `mock`, with further keys as the configuration file spells them.
pub(crate) fn source(mock: &Mock, mut keys: Value) -> Source {
    keys.as_object_mut().unwrap().entry("url").or_insert(mock.url("/spec/api").into());
    let mut settings: SourceSettings = serde_json::from_value(keys).unwrap();
    settings.name = "api".into();
    Source::new(settings, Toy::default()).proxy(ProxySettings::direct())
}

pub(crate) async fn import(source: &impl Adapter) -> Result<Imported> {
    match source.import(None).await? {
        Import::Fresh(imported) => Ok(imported),
        Import::Unchanged => panic!("nothing was cached"),
    }
}

pub(crate) async fn bind(source: &impl Adapter) -> Binding {
    source.bind(&import(source).await.unwrap().tool).unwrap()
}

pub(crate) fn authorize(
    binding: &Binding,
    arguments: Value,
    pins: Value,
    who: Option<&Principal>,
) -> Result<Authorized> {
    let endpoint = binding.tool().endpoint("op").unwrap();
    let [arguments, pins] = [arguments, pins].map(|map| map.as_object().unwrap().clone());
    let validators = Validators::new(binding.tool().clone());
    let call = validators.validate_call(&endpoint, arguments, &pins, Vec::new())?;
    let permit = Policy::new([sr_policy::Rule::allow("*")])?
        .route(&endpoint)
        .judge(call, who)
        .permit()
        .unwrap();
    permit.unasked().unwrap().charge(&Ledger::default(), true)
}

pub(crate) async fn call(source: &impl Adapter, arguments: Value) -> Result<RawOutput> {
    let binding = bind(source).await;
    binding.invoker().invoke(&authorize(&binding, arguments, json!({}), None).unwrap()).await
}

/// The targets of the calls that arrived since this was last asked.
pub(crate) fn calls(mock: &Mock) -> Vec<String> {
    mock.take_requests().into_iter().filter(|r| r.method == "POST").map(|r| r.target).collect()
}
