//! The cabinet's document, a mock that serves it, and a router in front.
#![allow(dead_code, reason = "each suite uses a part")]

use serde_json::{Value, json};
use sr_demo::{Mock, Reply, Request};
use sr_discovery::{Compiled, Document, Limits, Options, Result, Source};
use sr_model::{ErrorCode, Outcome};
use sr_runtime::{Call, Policy, Router, Rule};

pub(crate) const CABINET: &str = include_str!("../../documents/cabinet.json");

pub(crate) fn cabinet() -> Value {
    serde_json::from_str(CABINET).unwrap()
}

/// The cabinet with `value` at `pointer`, whose parent exists.
pub(crate) fn cabinet_with(pointer: &str, value: Value) -> Value {
    let (mut document, (parent, key)) = (cabinet(), pointer.rsplit_once('/').unwrap());
    document.pointer_mut(parent).unwrap()[key] = value;
    document
}

pub(crate) fn compile(document: &Value) -> Result<Compiled> {
    let document = Document::parse("api.json", format!("{document:#}"), &Limits::STRICT)?;
    sr_discovery::compile("c", &document, &Options::default())
}

pub(crate) fn call(method: &str, arguments: Value) -> Call {
    let arguments = arguments.as_object().unwrap().clone().into_iter();
    arguments.fold(Call::new(format!("c.{method}")), |call, (name, value)| call.arg(name, value))
}

/// The source `c`. Every call is allowed unless a rule says otherwise, and is answered with `{}`.
pub(crate) struct Api {
    pub(crate) mock: Mock,
    pub(crate) router: Router,
}

impl Api {
    pub(crate) async fn cabinet() -> Self {
        Self::new(cabinet(), json!([]), |source| source).await
    }

    pub(crate) async fn new(document: Value, rules: Value, set: impl Fn(Source) -> Source) -> Self {
        let mock = Mock::serving(|_| Reply::json(json!({}))).unwrap();
        mock.on("/rest", Reply::json(document));
        let rules: Vec<Rule> = serde_json::from_value(rules).unwrap();
        let policy = Policy::new(rules.into_iter().chain([Rule::allow("*")])).unwrap();
        let router = Router::builder().policy(policy).build().unwrap();
        router.add(set(Source::url("c", mock.url("/rest")))).await.unwrap();
        mock.take_requests();
        Self { mock, router }
    }

    pub(crate) async fn sent(&self, call: Call) -> Request {
        self.router.call(call).await.unwrap();
        self.mock.take_requests().pop().unwrap()
    }

    /// The code with which a call is refused before anything is sent.
    pub(crate) async fn refusal(&self, call: Call) -> ErrorCode {
        let shown = format!("{call:?}");
        let error = self.router.call(call).await.map(|_| &shown).unwrap_err();
        assert_eq!(error.outcome(), Outcome::NotSent, "{shown}");
        assert!(self.mock.requests().is_empty(), "{shown}");
        error.code()
    }
}
