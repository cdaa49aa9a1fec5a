//! One tool's validators: compiled on first use, then shared without a lock.

use std::{fmt, sync::OnceLock};

use serde_json::{Map, Value};
use sr_model::{
    Endpoint, Error, ErrorCode, Finding, FindingCode, Outcome, RawOutput, Result, ToolSpec,
    text::pointer_token,
};
use sr_validate::{Deadline, Engine, JsonText, Piece};

use crate::{
    Answer, Data, Reply, ResponseMode, Selection, ValidCall, ValidationSettings,
    field_arguments::Completer, file_arguments, input, output, receive::Receiver,
};

/// Validates the calls and results of one tool. Making one compiles nothing.
pub struct Validators {
    tool: ToolSpec,
    settings: ValidationSettings,
    engine: OnceLock<Engine>,
    /// By endpoint, then by variant.
    endpoints: Vec<Vec<OnceLock<Result<Pieces>>>>,
}

/// What compiling all of an endpoint's validators showed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// Whether they compile, and nothing in the contract blocks every call.
    pub callable: bool,
    /// The keywords that cannot be evaluated, or the bound that was passed.
    pub findings: Vec<Finding>,
}

/// The schemas of one endpoint, in the order of its contract.
pub(crate) struct Pieces {
    pub(crate) parameters: Vec<Piece>,
    pub(crate) flattened_body: Option<Piece>,
    pub(crate) outputs: Vec<Option<Piece>>,
}

impl Validators {
    /// Validators with the default settings.
    pub fn new(tool: ToolSpec) -> Self {
        Self::with_settings(tool, ValidationSettings::default())
    }

    /// Validators with a source's own settings.
    pub fn with_settings(tool: ToolSpec, settings: ValidationSettings) -> Self {
        let slots = |e: Endpoint| (0..=e.other_bodies.len()).map(|_| OnceLock::new()).collect();
        let endpoints = tool.endpoints().map(slots).collect();
        Self { tool, settings, engine: OnceLock::new(), endpoints }
    }

    /// Checks the caller's `arguments`, adds the `pins` and validates the whole input.
    ///
    /// A pin that [covers](crate::pin_covers) none of the endpoint's parameters still keeps its name
    /// out of a body or an object in the query. `fields` are carried along unchecked, unless
    /// fields take arguments.
    pub fn validate_call(
        &self,
        endpoint: &Endpoint,
        arguments: Map<String, Value>,
        pins: &Map<String, Value>,
        fields: Vec<String>,
    ) -> Result<ValidCall> {
        self.validate_call_by(endpoint, arguments, pins, fields, &Deadline::default())
    }

    /// [`Validators::validate_call`], which fails with `timeout` at the deadline.
    pub fn validate_call_by(
        &self,
        endpoint: &Endpoint,
        mut arguments: Map<String, Value>,
        pins: &Map<String, Value>,
        fields: Vec<String>,
        deadline: &Deadline,
    ) -> Result<ValidCall> {
        if let Some(blocker) = endpoint.blocker() {
            return Err(blocker
                .to_error()
                .context(format_args!("`{}` cannot be called", endpoint.route())));
        }
        let (endpoint, pieces) = self.pieces(endpoint)?;
        let files = file_arguments::unpack(&endpoint, &mut arguments)?;
        let pinned = input::apply_pins(&endpoint, &mut arguments, pins)?;
        input::drop_nulls(&endpoint, &mut arguments, &pinned);
        let (field_arguments, pin_names) = Default::default();
        let mut call = ValidCall {
            endpoint,
            arguments: arguments.into(),
            pinned,
            fields,
            files,
            field_arguments,
            pin_names,
        };
        let (engine, settings) = (self.engine(), &self.settings);
        input::validate(engine, pieces, settings, &call, deadline)?;
        if call.endpoint.sends_selection {
            call.field_arguments =
                Completer { engine, settings, call: &call, pins, deadline }.complete()?;
            call.pin_names = pins.keys().cloned().collect();
        }
        Ok(call)
    }

    /// Holds one argument to its own schema, for a call that is not complete yet. It proves nothing.
    pub fn validate_argument(&self, endpoint: &Endpoint, name: &str, value: &Value) -> Result<()> {
        let (endpoint, pieces) = self.pieces(endpoint)?;
        input::validate_one(self.engine(), pieces, &self.settings, &endpoint, name, value)
    }

    /// Validates a whole reply, and hides, normalises and projects it, without building a tree.
    ///
    /// The upstream has reported success by now, so an error's outcome is `applied`.
    pub fn validate_reply(
        &self,
        selection: &Selection,
        reply: Reply,
        mode: ResponseMode,
        deadline: &Deadline,
    ) -> Result<Answer> {
        self.validate_page(selection, reply, mode, deadline).map(|(answer, _)| answer)
    }

    /// [`Validators::validate_reply`], and the data before fields were selected, if any were.
    /// Hidden fields are gone from that too.
    pub fn validate_page(
        &self,
        selection: &Selection,
        reply: Reply,
        mode: ResponseMode,
        deadline: &Deadline,
    ) -> Result<(Answer, Option<JsonText>)> {
        let receive = |(endpoint, pieces): (Endpoint, &Pieces)| {
            let declared = output::choose(&endpoint, &reply);
            let schema =
                declared.and_then(|it| Some((it, pieces.outputs.get(it.index)?.as_ref()?)));
            let (engine, warnings) = (self.engine(), Vec::new());
            Receiver { engine, selection, mode, deadline, schema, warnings, unselected: None }
                .receive(reply)
        };
        let answer = self.pieces(selection.endpoint()).and_then(receive);
        answer.map_err(|error| error.with_outcome(Outcome::Applied))
    }

    /// [`Validators::validate_reply`] from a tree to a tree, with no deadline.
    pub fn validate_output(
        &self,
        selection: &Selection,
        output: RawOutput,
        mode: ResponseMode,
    ) -> Result<RawOutput> {
        let (status, media_type) = (output.status, output.media_type.clone());
        let answer = self.validate_reply(selection, output.into(), mode, &Deadline::default())?;
        let mut output = RawOutput::new(answer.data.to_value()?);
        output.opaque = !matches!(answer.data, Data::Json(_));
        (output.status, output.media_type) = (status, media_type);
        (output.headers, output.warnings) = (answer.headers, answer.warnings);
        Ok(output)
    }

    /// Compiles the endpoint's validators. A definition that endpoints share compiles once.
    pub fn check(&self, endpoint: &Endpoint) -> Checked {
        let compiled = self.pieces(endpoint).and_then(|(_, pieces)| {
            let outputs = pieces.outputs.iter().flatten();
            self.engine()
                .compile(pieces.parameters.iter().chain(&pieces.flattened_body).chain(outputs))
        });
        let callable = compiled.is_ok() && endpoint.blocker().is_none();
        let findings = compiled.unwrap_or_else(|error| {
            vec![Finding::new(FindingCode::new("schema_complexity"), "", error.message())]
        });
        let findings = findings.into_iter().map(|finding| finding.on_route(endpoint.route()));
        Checked { callable, findings: findings.collect() }
    }

    fn engine(&self) -> &Engine {
        self.engine.get_or_init(|| Engine::new(self.tool.definitions(), self.settings))
    }

    /// This tool's own handle for `endpoint`, and its schemas.
    fn pieces(&self, endpoint: &Endpoint) -> Result<(Endpoint, &Pieces)> {
        let own =
            self.tool.endpoint(&endpoint.name).filter(|_| self.tool.same_contract(endpoint.tool()));
        let own = own.and_then(|own| own.variants().nth(endpoint.variant()));
        let slot = |own: &Endpoint| self.endpoints.get(own.index())?.get(own.variant());
        let Some((slot, own)) = own.and_then(|own| Some((slot(&own)?, own))) else {
            let message = format!("`{}` belongs to another contract", endpoint.route());
            return Err(Error::new(ErrorCode::StaleContract, message));
        };
        let pieces = slot.get_or_init(|| {
            self.engine().admit(own.input_schemas().chain(own.output_schemas()))?;
            Ok(Pieces::new(&own))
        });
        Ok((own, pieces.as_ref().map_err(Clone::clone)?))
    }
}

impl Pieces {
    fn new(endpoint: &Endpoint) -> Self {
        let parameters = endpoint.parameters.iter().map(|parameter| {
            Piece::new(format!("/parameters/{}", pointer_token(&parameter.name)), &parameter.schema)
        });
        let outputs = endpoint.outputs.iter().map(|output| {
            let status = output.status.as_deref().unwrap_or("default");
            Some(Piece::new(format!("/outputs/{status}"), output.schema.as_ref()?))
        });
        let flattened = endpoint.body.as_ref().filter(|body| body.flattened);
        Self {
            parameters: parameters.collect(),
            flattened_body: flattened.map(|body| Piece::new("/body".to_owned(), &body.schema)),
            outputs: outputs.collect(),
        }
    }
}

impl fmt::Debug for Validators {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Validators({})", self.tool.name())
    }
}
