//! One Method Object to an endpoint.

use std::collections::HashSet;

use serde_json::Value;
use sr_model::{
    Blocker, Effect, EndpointSpec, Finding, Location, OutputSpec, ParameterSpec, Schema,
};
use sr_resolve::{Meter, Node, SchemaCompiler};

use crate::codes;

/// Set in [`EndpointSpec::wire`] when `params` is sent as an array, even an empty one.
pub(crate) const BY_POSITION: &str = "by_position";

/// The endpoint, and the findings for whatever blocks it or one of its parameters.
pub(crate) fn compile<'b>(
    name: &str,
    node: &Node<'b>,
    schemas: &mut SchemaCompiler<'b>,
    meter: &Meter,
) -> (EndpointSpec, Vec<Finding>) {
    // Nothing that a document says about a method is trusted to classify it.
    let mut endpoint = EndpointSpec::new(name, Effect::Unclassified);
    endpoint.summary = text(node, "summary");
    endpoint.description = text(node, "description");
    endpoint.deprecated = is_set(node, "deprecated");
    let tags = node.get("tags").into_iter().flat_map(|tags| tags.items());
    endpoint.tags =
        tags.filter_map(|tag| Some(follow(&tag, meter).ok()?.str("name")?.to_owned())).collect();

    let mut method = Method { endpoint, schemas, meter, findings: Vec::new() };
    if let Err(blocker) = method.params(node).and_then(|()| method.result(node)) {
        method.findings.push(blocker.to_finding(node.pointer()));
        method.endpoint.blocked = Some(blocker);
    }
    (method.endpoint, method.findings)
}

struct Method<'c, 'b> {
    endpoint: EndpointSpec,
    schemas: &'c mut SchemaCompiler<'b>,
    meter: &'c Meter,
    findings: Vec<Finding>,
}

impl<'b> Method<'_, 'b> {
    fn params(&mut self, method: &Node<'b>) -> Result<(), Blocker> {
        let by_position =
            match present(method, "paramStructure").as_ref().map(|node| node.value().as_str()) {
                None | Some(Some("by-name" | "either")) => false,
                Some(Some("by-position")) => true,
                Some(_) => {
                    return Err(invalid(
                        "`paramStructure` is not `by-name`, `by-position` or `either`",
                    ));
                }
            };
        if by_position {
            self.endpoint.wire.insert(BY_POSITION.to_owned(), true.into());
        }
        let Some(params) =
            present(method, "params").map(|list| follow(&list, self.meter)).transpose()?
        else {
            return Ok(());
        };
        if !params.value().is_array() {
            return Err(invalid("`params` is not a list"));
        }
        let mut names = HashSet::new();
        for (index, param) in params.items().enumerate() {
            let parameter = self.parameter(
                &follow(&param, self.meter)?,
                by_position.then_some(index),
                &mut names,
            )?;
            self.endpoint.parameters.push(parameter);
        }
        if by_position {
            // An array has no gaps, so whatever precedes a required parameter is required too.
            let up_to_last =
                self.endpoint.parameters.iter_mut().rev().skip_while(|last| !last.required);
            up_to_last.for_each(|parameter| parameter.required = true);
        }
        Ok(())
    }

    fn parameter(
        &mut self,
        param: &Node<'b>,
        position: Option<usize>,
        names: &mut HashSet<String>,
    ) -> Result<ParameterSpec, Blocker> {
        let written = text(param, "name");
        let name = match position {
            // The name is not sent, so one that is missing or taken can be made up.
            Some(index) if written.is_empty() || names.contains(&written) => {
                format!("param{}", index + 1)
            }
            _ => written,
        };
        if name.is_empty() || !names.insert(name.clone()) {
            return Err(invalid("each parameter needs a name of its own"));
        }
        let mut parameter = ParameterSpec::new(name, Location::Argument, Schema::default());
        parameter.position = position;
        parameter.required = is_set(param, "required");
        parameter.description =
            param.str("description").or(param.str("summary")).unwrap_or_default().to_owned();
        if let Some(schema) = present(param, "schema") {
            let compiled = self.schemas.compile(&schema).for_request();
            self.endpoint.slips |= compiled.slips;
            self.findings.extend(
                compiled.blocker.iter().map(|blocker| blocker.to_finding(schema.pointer())),
            );
            (parameter.schema, parameter.blocked) = (compiled.schema, compiled.blocker);
        }
        Ok(parameter)
    }

    fn result(&mut self, method: &Node<'b>) -> Result<(), Blocker> {
        let Some(result) = present(method, "result") else {
            let message = "the method has no result, so it is a notification; those are not sent";
            return Err(Blocker::new(codes::NOTIFICATION, message));
        };
        let Some(schema) = present(&follow(&result, self.meter)?, "schema") else { return Ok(()) };
        let compiled = self.schemas.compile(&schema).for_reply();
        self.endpoint.slips |= compiled.slips;
        self.endpoint.outputs.push(OutputSpec::new(compiled.schema));
        compiled.blocker.map_or(Ok(()), Err)
    }
}

/// Follows references, and pays for what they lead to: it is read again for each method that shares it.
pub(crate) fn follow<'b>(node: &Node<'b>, meter: &Meter) -> Result<Node<'b>, Blocker> {
    let spent = || invalid("compiling has run out of steps");
    if meter.is_exhausted() {
        return Err(spent());
    }
    Some(node.follow()?).filter(|target| meter.spend_on(target.value())).ok_or_else(spent)
}

/// A member that is a string, or else nothing.
pub(crate) fn text(object: &Node<'_>, key: &str) -> String {
    object.str(key).unwrap_or_default().to_owned()
}

/// Generators write `null` for what they leave out.
fn present<'b>(object: &Node<'b>, key: &str) -> Option<Node<'b>> {
    object.get(key).filter(|member| !member.value().is_null())
}

fn is_set(object: &Node<'_>, key: &str) -> bool {
    object.value().get(key).and_then(Value::as_bool) == Some(true)
}

fn invalid(message: &str) -> Blocker {
    Blocker::new(codes::INVALID_METHOD, message)
}
