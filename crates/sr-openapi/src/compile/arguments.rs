//! Turns an operation's parameters and body into the arguments of its endpoint.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value, json};
use sr_model::{
    Blocker, BodySpec, EndpointSpec, Finding, FindingCode, Location, OtherBody, ParameterSpec,
    Schema,
};

use super::draft::{Body, Content, Operation, Parameter};
use super::fields::{self, Formats};
use super::styles::{self, Coverage};
use super::{argument_names, flatten};
use crate::codes;
use crate::layout::{self, Format, Layout, RequestLayout};

/// The endpoint and its findings. The types of further bodies that cannot be written are added to
/// `unwritable`.
pub(super) fn complete(
    mut operation: Operation,
    formats: Formats<'_>,
    brackets: bool,
    unwritable: &mut BTreeSet<String>,
) -> (EndpointSpec, Vec<Finding>) {
    let parameters = std::mem::take(&mut operation.parameters);
    let mut bodies = std::mem::take(&mut operation.bodies).into_iter();
    let mut arguments = Arguments { operation, formats, brackets, has_open_names: false };
    parameters.into_iter().for_each(|parameter| arguments.add_parameter(parameter));
    let query_is_open = arguments.has_open_names;
    bodies.next().into_iter().for_each(|body| arguments.add_body(body));
    argument_names::make_distinct(&mut arguments.operation.spec.parameters);
    arguments.operation.spec.wire = arguments.wire(&arguments.operation.layout);

    let mut offered: HashSet<_> =
        arguments.operation.spec.content_types().map(str::to_owned).collect();
    for body in bodies {
        let Some(media) = body.content.media.clone() else { continue };
        match arguments.other_body(body, query_is_open) {
            Some(other) if offered.insert(other.body.media_type.clone()) => {
                arguments.operation.spec.other_bodies.push(other);
            }
            Some(_) => {}
            None => drop(unwritable.insert(media.essence().to_owned())),
        }
    }
    (arguments.operation.spec, arguments.operation.findings)
}

struct Arguments<'d> {
    operation: Operation,
    formats: Formats<'d>,
    brackets: bool,
    /// Whether a caller's value may supply names for the query or a form.
    has_open_names: bool,
}

impl Arguments<'_> {
    /// What cannot bear on a call stays out of its fingerprint.
    fn wire(&self, layout: &RequestLayout) -> Map<String, Value> {
        let mut layout = layout.clone();
        if self.has_open_names {
            layout.nested_brackets = self.brackets;
        } else {
            layout.reserved.clear();
        }
        layout::store(&layout)
    }

    /// The arguments of a body that a caller can choose instead of the default one.
    fn other_body(&mut self, body: Body, query_is_open: bool) -> Option<OtherBody> {
        let (own, meter) = (&self.operation, self.formats.shapes.meter);
        let is_writable = |media| self.formats.of(media, body.schema.as_deref()).is_some();
        if body.blocker.is_some()
            || !body.content.media.as_ref().is_some_and(is_writable)
            || !meter.spend(own.spec.parameters.len() + own.layout.reserved.len())
        {
            return None;
        }
        let operation = Operation { is_lenient: own.is_lenient, ..Operation::default() };
        let mut alone = Self { operation, has_open_names: query_is_open, ..*self };
        alone.add_body(body);
        let wire = alone.wire(&own.layout);
        let Operation { spec, findings, .. } = alone.operation;
        let mut other = OtherBody::new(spec.body?, spec.parameters);
        other.wire = wire;
        let outside = own.spec.parameters.iter().filter(|it| !it.location.is_body());
        argument_names::make_distinct_from(outside, &mut other.parameters);
        // That a range is sent as one type needs no remark where the caller names that type.
        let remarks = findings.into_iter().filter(|finding| finding.code != codes::MEDIA_TYPE);
        self.operation.findings.extend(remarks);
        Some(other)
    }

    fn add_parameter(&mut self, parameter: Parameter) {
        let Parameter { mut spec, pointer, mut layout, content, .. } = parameter;
        if let Some(content) = content {
            match self.content_layout(&content, &spec) {
                Ok(chosen) => layout = chosen,
                Err(blocker) => spec.blocked = spec.blocked.or(Some(blocker)),
            }
        }
        if matches!(spec.location, Location::Query | Location::QueryString) {
            let kinds = self.formats.shapes.kinds(&spec.schema);
            self.has_open_names |= kinds.may_be_structured() || kinds.is_unspecified();
        }
        self.add(spec, layout, &pointer);
    }

    /// A parameter is text, so only the whole query can be a form, and none can be bytes.
    fn content_layout(&self, content: &Content, spec: &ParameterSpec) -> Result<Layout, Blocker> {
        let media = content.media.as_ref();
        match media.and_then(|media| self.formats.of(media, Some(&spec.schema))) {
            Some(format @ (Format::Json | Format::Text)) => Ok(Layout::formatted(format)),
            Some(Format::Form) if spec.location == Location::QueryString => {
                self.whole_layout(Format::Form, content, &spec.schema)
            }
            _ => Err(fields::unwritable(&format!("`{}`", spec.name), media)),
        }
    }

    fn add_body(&mut self, body: Body) {
        let media = body.content.media.as_ref();
        let format = media.and_then(|media| self.formats.of(media, body.schema.as_deref()));
        let blocker = body.blocker.clone();
        let blocker =
            blocker.or_else(|| format.is_none().then(|| fields::unwritable("the body", media)));
        let format = format.unwrap_or(Format::Json);
        let sent = media.map(|media| fields::concrete(media, format)).unwrap_or_default();
        if let Some(range) = media.filter(|media| media.is_range() && !media.covers(&sent)) {
            let message = format!("the body's type is the range `{range}`; `{sent}` is sent");
            self.operation.note(codes::MEDIA_TYPE, &body.pointer, message);
        }

        let mut spec = BodySpec::new(sent, self.body_schema(format, body.schema.clone()));
        spec.required = body.required;
        let first = self.operation.spec.parameters.len();
        let is_object = matches!(format, Format::Json | Format::Form | Format::Multipart);
        let shapes = self.formats.shapes;
        let (is_broken, is_lenient) = (blocker.is_some(), self.operation.is_lenient);
        let members = || flatten::members(shapes, &spec.schema, is_broken, is_lenient);
        match is_object.then(members).flatten() {
            Some(members) => {
                spec.flattened = true;
                self.add_members(members, format, &body, &spec.schema);
            }
            None => self.add_whole(format, &body, &spec.schema),
        }
        if format != Format::Json {
            spec.wire = layout::store(&Layout::formatted(format));
        }
        self.has_open_names |= is_form(format);
        self.operation.spec.body = Some(spec);

        let Some(blocker) = blocker else { return };
        if body.required {
            self.operation.block(&body.pointer, blocker);
        } else {
            self.operation.findings.push(blocker.to_finding(&body.pointer));
            let members = self.operation.spec.parameters.iter_mut().skip(first);
            members.for_each(|member| member.blocked = Some(blocker.clone()));
        }
    }

    /// The declared schema, or one that fits the format where that says too little.
    fn body_schema(&self, format: Format, declared: Option<Schema>) -> Schema {
        let declared = declared.unwrap_or_default();
        let kinds = self.formats.shapes.kinds(&declared);
        match format {
            Format::Text | Format::Binary if !kinds.scalar => json!({"type": "string"}).into(),
            Format::Form | Format::Multipart if kinds.is_unspecified() => {
                json!({"type": "object", "allOf": [declared]}).into()
            }
            _ => declared,
        }
    }

    fn add_members(
        &mut self,
        all: Vec<ParameterSpec>,
        format: Format,
        body: &Body,
        schema: &Value,
    ) {
        let layouts = is_form(format).then(|| self.formats.members(&body.content, schema));
        let mut layouts = layouts.unwrap_or_default();
        for mut member in all {
            member.required &= body.required;
            let layout = layouts.remove(&member.name).unwrap_or_else(|| Ok(Layout::default()));
            member.blocked = member.blocked.or_else(|| layout.as_ref().err().cloned());
            self.add(member, layout.unwrap_or_default(), &body.pointer);
        }
    }

    fn add_whole(&mut self, format: Format, body: &Body, schema: &Schema) {
        let mut whole = ParameterSpec::new("body", Location::Body, schema.clone());
        whole.required = body.required;
        whole.description.clone_from(&body.description);
        let layout = self.whole_layout(format, &body.content, schema);
        whole.blocked = layout.as_ref().err().cloned();
        self.add(whole, layout.unwrap_or_default(), &body.pointer);
    }

    fn whole_layout(
        &self,
        format: Format,
        content: &Content,
        of: &Value,
    ) -> Result<Layout, Blocker> {
        let members = is_form(format).then(|| self.formats.members(content, of));
        let fields = members.into_iter().flatten().map(|(name, layout)| Ok((name, layout?)));
        Ok(Layout { fields: fields.collect::<Result<_, _>>()?, ..Layout::formatted(format) })
    }

    fn add(&mut self, mut spec: ParameterSpec, layout: Layout, pointer: &str) {
        let can_nest = matches!(spec.location, Location::Query | Location::BodyField);
        let coverage = styles::coverage(self.formats.shapes, &spec.schema, &layout);
        let undefined = (coverage != Coverage::All && !(can_nest && self.brackets)).then(|| {
            let name = &spec.name;
            let remedy = "; set `nested_params: brackets` on the source to send `a[b][0]=c`";
            let remedy = if can_nest { remedy } else { "" };
            let message =
                format!("the style of `{name}` does not define its nested values{remedy}");
            Blocker::new(FindingCode::PARAMETER_STYLE, message)
        });
        let reported = spec.blocked.as_ref().or(undefined.as_ref());
        self.operation.findings.extend(reported.map(|blocker| blocker.to_finding(pointer)));
        spec.blocked = spec.blocked.or(undefined.filter(|_| coverage == Coverage::None));

        if layout.format == Some(Format::Binary) {
            spec.description = format!("{} (Bytes as base64.)", spec.description).trim().to_owned();
        }
        layout.store_in(&mut spec);
        self.operation.spec.parameters.push(spec);
    }
}

fn is_form(format: Format) -> bool {
    matches!(format, Format::Form | Format::Multipart)
}
