//! Typed async Rust functions as a tool.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use futures::{TryFutureExt, future};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sr_model::{Compiled, Effect, EndpointSpec, Error, ErrorCode, Fingerprint, Location, Outcome};
use sr_model::{OutputSpec, ParameterSpec, RawOutput, Result, ToolDraft, ToolSpec};
use sr_policy::{Authorized, Principal};
use sr_ports::{Adapter, Binding, BoxFuture, CacheValidators, Import, Invoker, ToolOptions};
use sr_resolve::{Dialect, RootCompiler};

use crate::local::local_identity;

/// A tool whose endpoints are Rust functions, for [`Router::add`](crate::Router::add).
///
/// A function takes one struct, whose fields become the arguments. Its schemas come from
/// [`JsonSchema`], so doc comments on the types reach the model.
#[must_use]
pub struct Functions {
    name: String,
    functions: Vec<Function>,
    options: ToolOptions,
}

struct Function {
    endpoint: EndpointSpec,
    input: Value,
    output: Value,
    body: Body,
}

type Body =
    Arc<dyn Fn(Value, Option<Principal>) -> BoxFuture<'static, Result<Value>> + Send + Sync>;

impl Functions {
    /// A tool with no functions.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), functions: Vec::new(), options: ToolOptions::default() }
    }

    /// Adds a function. An error that it returns is an `upstream_error` whose outcome is
    /// `unknown`, and is never retried.
    pub fn function<A, R, E, F>(
        self,
        name: &str,
        effect: Effect,
        summary: &str,
        function: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize + JsonSchema + 'static,
        E: fmt::Display + 'static,
        F: Future<Output = Result<R, E>> + Send + 'static,
    {
        let failed = |error: E| Error::new(ErrorCode::UpstreamError, error.to_string());
        self.function_with_principal(name, effect, summary, move |arguments, _| {
            function(arguments).map_err(failed)
        })
    }

    /// Adds a function that is told who calls it, and whose [`Error`] reaches the caller with its
    /// own code and help. The function has run by then, so `not_sent` becomes `unknown`: give the
    /// error [`Outcome::Rejected`] to say that nothing was done.
    pub fn function_with_principal<A, R, F>(
        mut self,
        name: &str,
        effect: Effect,
        summary: &str,
        function: impl Fn(A, Option<Principal>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let mut endpoint = EndpointSpec::new(name, effect);
        summary.clone_into(&mut endpoint.summary);
        let body: Body =
            Arc::new(move |arguments, principal| match serde_json::from_value(arguments) {
                Ok(arguments) => Box::pin(finish(function(arguments, principal))),
                Err(misfit) => Box::pin(future::err(misfitting(&misfit))),
            });
        let settings = SchemaSettings::draft2020_12;
        let input = settings().for_deserialize().into_generator().into_root_schema_for::<A>();
        let output = settings().for_serialize().into_generator().into_root_schema_for::<R>();
        self.functions.push(Function {
            endpoint,
            input: input.into(),
            output: output.into(),
            body,
        });
        self
    }

    /// Sets pins, hidden fields and the like.
    pub fn with_options(self, options: ToolOptions) -> Self {
        Self { options, ..self }
    }

    fn compile(&self) -> Result<Compiled> {
        let mut draft = ToolDraft::new(&self.name, "function");
        let mut compiler = RootCompiler::new(Dialect::Draft2020);
        for Function { endpoint, input, output, .. } in &self.functions {
            let mut endpoint = endpoint.clone();
            let [input, output] = [("input", input), ("output", output)].map(|(side, schema)| {
                let place = format!("{}/{side}", endpoint.name);
                compiler.compile(&place, &format!("/{place}"), schema.clone())
            });
            endpoint.parameters = parameters(&endpoint.name, &input.schema)?;
            endpoint.outputs.push(OutputSpec::new(output.schema));
            endpoint.blocked = input.blocker.or(output.blocker);
            draft.endpoints.push(endpoint);
        }
        let findings;
        (draft.definitions, findings) = compiler.finish();
        Ok(Compiled::new(ToolSpec::new(draft)?, findings))
    }
}

fn parameters(function: &str, input: &Value) -> Result<Vec<ParameterSpec>> {
    let is_open = |keyword| input.get(keyword).is_some_and(|value| value != false);
    let composed = ["oneOf", "anyOf", "allOf", "additionalProperties"].into_iter().any(is_open);
    if composed || input.get("type").is_none_or(|kind| kind != "object") {
        let message = format!("the function `{function}` must take a struct with named fields");
        return Err(Error::new(ErrorCode::InvalidConfig, message));
    }
    let required = input.get("required").and_then(Value::as_array);
    let properties = input.get("properties").and_then(Value::as_object).into_iter().flatten();
    let parameters = properties.map(|(name, schema)| {
        let mut parameter = ParameterSpec::new(name, Location::Argument, schema.clone());
        parameter.required = required.is_some_and(|all| all.iter().any(|one| one == name));
        parameter
    });
    Ok(parameters.collect())
}

fn misfitting(cause: &serde_json::Error) -> Error {
    // Only the kind of fault is named: serde quotes the value, which may be a pinned one.
    let message = format!("the arguments do not fit the function's types ({:?})", cause.classify());
    Error::new(ErrorCode::InvalidArguments, message)
}

async fn finish<R: Serialize>(running: impl Future<Output = Result<R>>) -> Result<Value> {
    let result = running.await.map_err(|error| match error.outcome() {
        Outcome::NotSent => error.with_outcome(Outcome::Unknown),
        _ => error,
    })?;
    serde_json::to_value(result).map_err(|error| {
        Error::new(ErrorCode::InvalidResponse, error.to_string()).with_outcome(Outcome::Applied)
    })
}

impl Adapter for Functions {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> Fingerprint {
        local_identity(&self.name)
    }

    fn options(&self) -> &ToolOptions {
        &self.options
    }

    fn import<'a>(&'a self, _: Option<&'a CacheValidators>) -> BoxFuture<'a, Result<Import>> {
        Box::pin(future::ready(self.compile().map(Import::from)))
    }

    fn bind(&self, tool: &ToolSpec) -> Result<Binding> {
        let bodies = self.functions.iter().map(|f| (f.endpoint.name.clone(), Arc::clone(&f.body)));
        Ok(Binding::new(tool, self.identity(), Arc::new(Bodies(bodies.collect()))))
    }
}

struct Bodies(HashMap<String, Body>);

impl Invoker for Bodies {
    fn invoke<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<RawOutput>> {
        Box::pin(async move {
            let (endpoint, arguments) = (call.call().endpoint(), call.call().arguments());
            let body = self.0.get(&endpoint.name).ok_or_else(|| {
                Error::new(ErrorCode::Unbound, format!("`{}` has no function", endpoint.route()))
            })?;
            body(arguments.clone().into(), call.principal().cloned()).await.map(RawOutput::new)
        })
    }

    fn is_remote(&self) -> bool {
        false
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Functions({}, {} functions)", self.name, self.functions.len())
    }
}
