//! Path Items and the operations in them.

use sr_model::{Blocker, EndpointSpec, Finding, HttpRoute};
use sr_resolve::Node;

use super::draft::{Operation, PathItem};
use super::reader::Reader;
use super::values::{flag, is_token, strings, text};
use super::{body, lenient, names, parameter, path, response, server, skipped};
use crate::codes;

const METHODS: [&str; 9] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

pub(super) fn read_all(reader: &mut Reader<'_>) -> Vec<Operation> {
    let mut operations = Vec::new();
    for table in reader.root.get("paths").into_iter().chain(lenient::more_paths(reader)) {
        read_table(reader, table, &mut operations);
    }
    operations
}

fn read_table<'b>(reader: &mut Reader<'b>, paths: Node<'b>, operations: &mut Vec<Operation>) {
    let paths = paths.follow().unwrap_or_else(|blocker| {
        reader.findings.push(blocker.to_finding(paths.pointer()));
        paths
    });
    for (path, node) in paths.entries().filter(|(key, _)| !key.starts_with("x-") && *key != "$ref")
    {
        let item = path_item(reader, &node);
        for (method, node) in methods(reader, &item) {
            if !reader.meter.spend(1 + path.len() / 16) {
                return;
            }
            operations.push(read(reader, HttpRoute::new(method, path), &item, &node));
        }
    }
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
    let others = item.iter().filter(|(key, _)| !METHODS.contains(key));
    reader.findings.extend(others.filter_map(|(key, node)| skipped::unknown_method(key, node)));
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
    let template = lenient::without_patterns(&route.path, &mut operation);
    path::reconcile(&route.path, &template, reader.options.allow_reserved, &mut operation);
    body::read(reader, node, in_body, &mut operation);
    response::read(reader, node, &mut operation);
    operation.findings.extend(skipped::callbacks(node));
    operation.spec.slips |= std::mem::take(&mut reader.slips);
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
    let mut spec = EndpointSpec::new(name, crate::effect_of(&route.method));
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
        is_lenient: reader.is_lenient,
        ..Operation::default()
    }
}

fn flaw(route: &HttpRoute, node: &Node<'_>) -> Option<Blocker> {
    let method = &route.method;
    let message = if !node.value().is_object() {
        "the operation is not an object".to_owned()
    } else if !is_token(method) || method.eq_ignore_ascii_case("CONNECT") {
        format!("{method:?} is not a method that can be sent")
    } else {
        return None;
    };
    Some(Blocker::new(codes::INVALID_OPERATION, message))
}
