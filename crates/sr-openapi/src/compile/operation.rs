//! Path Items and the operations in them.

use indexmap::IndexMap;
use sr_model::{Blocker, Effect, EndpointSpec, Finding, FindingCode, HttpRoute, Schema};
use sr_resolve::Node;

use super::body::{self, Body};
use super::parameter::{self, Parameter};
use super::reader::{Reader, flag, strings, text};
use super::{names, path, response, server};
use crate::codes;
use crate::layout::RequestLayout;

const METHODS: [&str; 9] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

/// An operation that has been read. Its parameters and body are not yet arguments.
pub(super) struct Operation {
    pub(super) spec: EndpointSpec,
    pub(super) pointer: String,
    /// Whether the document names it.
    pub(super) has_id: bool,
    pub(super) parameters: Vec<Parameter>,
    pub(super) body: Option<Body>,
    pub(super) layout: RequestLayout,
    pub(super) findings: Vec<Finding>,
}

impl Operation {
    pub(super) fn note(&mut self, code: FindingCode, pointer: &str, message: impl Into<String>) {
        self.findings.push(Finding::new(code, pointer, message));
    }

    /// Makes every call fail, and reports why.
    pub(super) fn block(&mut self, pointer: &str, blocker: Blocker) {
        self.findings.push(blocker.to_finding(pointer));
        // The least message, so that the contract does not depend on the order of reading.
        if self.spec.blocked.as_ref().is_none_or(|known| blocker.message < known.message) {
            self.spec.blocked = Some(blocker);
        }
    }

    pub(super) fn request_schemas(&mut self) -> impl Iterator<Item = &mut Schema> {
        let parameters = self.parameters.iter_mut().map(|parameter| &mut parameter.spec.schema);
        parameters.chain(self.body.iter_mut().flat_map(|body| &mut body.schema))
    }

    pub(super) fn response_schemas(&mut self) -> impl Iterator<Item = &mut Schema> {
        self.spec.outputs.iter_mut().flat_map(|output| &mut output.schema)
    }
}

/// The members of a Path Item. Those beside a `$ref` override those behind it.
pub(super) type PathItem<'b> = IndexMap<&'b str, Node<'b>>;

pub(super) fn read_all(reader: &mut Reader<'_>) -> Vec<Operation> {
    let mut operations = Vec::new();
    let Some(paths) = reader.root.get("paths") else { return operations };
    let paths = paths.follow().unwrap_or_else(|blocker| {
        reader.findings.push(blocker.to_finding(paths.pointer()));
        paths
    });
    for (path, node) in paths.entries().filter(|(key, _)| !key.starts_with("x-") && *key != "$ref")
    {
        let item = path_item(reader, &node);
        for (method, node) in methods(reader, &item) {
            if !reader.meter.spend(1 + path.len() / 16) {
                return operations;
            }
            operations.push(read(reader, HttpRoute::new(method, path), &item, &node));
        }
    }
    operations
}

fn path_item<'b>(reader: &mut Reader<'b>, node: &Node<'b>) -> PathItem<'b> {
    let mut item: PathItem<'b> = node.entries().collect();
    if !node.value().is_object() && !node.value().is_null() {
        let message = "a Path Item is not an object";
        reader.findings.push(Finding::new(codes::INVALID_OPERATION, node.pointer(), message));
    } else if let Err(blocker) = node.follow() {
        reader.findings.push(blocker.to_finding(node.pointer()));
    } else {
        let chain = std::iter::successors(Some(node.clone()), |link| link.target().ok()?);
        for link in chain.skip(1).take_while(|link| reader.meter.spend_on(link.value())) {
            for (key, member) in link.entries() {
                item.entry(key).or_insert(member);
            }
        }
    }
    item
}

fn methods<'b>(reader: &mut Reader<'b>, item: &PathItem<'b>) -> Vec<(String, Node<'b>)> {
    let fixed = item.iter().filter(|(key, _)| METHODS.contains(key));
    let mut found: Vec<_> = fixed.map(|(key, node)| (key.to_uppercase(), node.clone())).collect();
    for (method, node) in item.get("additionalOperations").into_iter().flat_map(Node::entries) {
        if METHODS.contains(&&*method.to_ascii_lowercase()) {
            let message = format!("{method} has a field of its own, and is left out here");
            reader.findings.push(Finding::new(codes::INVALID_OPERATION, node.pointer(), message));
        } else {
            found.push((method.to_owned(), node));
        }
    }
    found
}

fn read<'b>(
    reader: &mut Reader<'b>,
    route: HttpRoute,
    item: &PathItem<'b>,
    written: &Node<'b>,
) -> Operation {
    let followed = reader.follow(written);
    let node = followed.as_ref().unwrap_or(written);
    let mut operation = describe(reader, &route, item, node);
    if let Some(blocker) = followed.as_ref().err().cloned().or_else(|| flaw(&route, node)) {
        operation.block(written.pointer(), blocker);
    }
    operation.spec.servers = server::read(reader, item, node, &mut operation);
    let security = reader.inherited(node, "security");
    operation.spec.auth = security.map(|it| reader.schemes.required_by(&it)).unwrap_or_default();

    let declared = parameter::declared(reader, item, node, &mut operation);
    let (in_body, others) = declared.into_iter().partition(body::is_body_parameter);
    parameter::read(reader, others, &mut operation);
    path::reconcile(&route.path, &mut operation);
    body::read(reader, node, in_body, &mut operation);
    response::read(reader, node, &mut operation);
    operation.spec.http = Some(route);
    operation
}

fn describe(
    reader: &Reader<'_>,
    route: &HttpRoute,
    item: &PathItem<'_>,
    node: &Node<'_>,
) -> Operation {
    let id = text(node, "operationId");
    let has_id = !id.is_empty();
    let name = if has_id { id } else { names::derived(route) };
    let mut spec = EndpointSpec::new(name, effect(&route.method));
    let own_or_shared = |key| {
        let shared = item.get(key).map(Node::value).filter(|text| reader.meter.spend_on(text));
        let text = node.str(key).or_else(|| shared?.as_str());
        text.unwrap_or_default().trim().to_owned()
    };
    spec.summary = own_or_shared("summary");
    spec.description = own_or_shared("description");
    spec.tags = node.value().get("tags").into_iter().flat_map(strings).map(Into::into).collect();
    spec.deprecated = flag(node, "deprecated") == Some(true);
    Operation {
        spec,
        pointer: node.pointer().to_owned(),
        has_id,
        parameters: Vec::new(),
        body: None,
        layout: RequestLayout::default(),
        findings: Vec::new(),
    }
}

fn effect(method: &str) -> Effect {
    match method {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => Effect::ReadOnly,
        "DELETE" => Effect::Destructive,
        _ => Effect::Mutating,
    }
}

fn flaw(route: &HttpRoute, node: &Node<'_>) -> Option<Blocker> {
    let method = &route.method;
    let message = if !node.value().is_object() {
        "the operation is not an object".to_owned()
    } else if !parameter::is_token(method) || method.eq_ignore_ascii_case("CONNECT") {
        format!("{method:?} is not a method that can be sent")
    } else {
        return None;
    };
    Some(Blocker::new(codes::INVALID_OPERATION, message))
}
