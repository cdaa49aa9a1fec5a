//! The endpoints of an entry type.

use serde_json::{Map, Value, json};
use sr_model::{
    Compiled, Effect, EndpointSpec, Error, ErrorCode, Finding, HttpRoute, Location, OutputSpec,
    ParameterSpec, Result, Schema, ToolDraft, ToolSpec, text,
};
use sr_resolve::{Dialect, RootCompiler};

use crate::info::Info;
use crate::{KIND, codes, property};

const MAX_NAME_CHARS: usize = 100;
const FILTER: &str = "An OPTIMADE filter over the fields, such as `elements HAS ALL \"Si\",\"O\" AND nelements<4`. \
    Operators: = != < <= > >=, AND, OR, NOT, HAS [ALL|ANY], LENGTH, CONTAINS, STARTS WITH, ENDS WITH, IS [UN]KNOWN.";

/// A tool that grows by one entry type at a time.
pub(crate) struct Contract {
    draft: ToolDraft,
    schemas: RootCompiler,
    findings: Vec<Finding>,
}

impl Contract {
    pub(crate) fn new(name: &str, info: &Info<'_>) -> Self {
        let mut draft = ToolDraft::new(name, KIND);
        (draft.title, draft.description) = (info.provider("name"), info.provider("description"));
        Self { draft, schemas: RootCompiler::new(Dialect::Draft2020), findings: Vec::new() }
    }

    /// Adds `search_TYPE` and `get_TYPE` from the reply of `/info/TYPE`.
    pub(crate) fn add(&mut self, entry_type: &str, entry_info: &Value) -> Result<()> {
        let declared = entry_info.pointer("/data/properties").and_then(Value::as_object);
        let declared = declared
            .ok_or_else(|| Error::new(ErrorCode::InvalidDocument, "it declares no properties"))?;
        let compiled =
            self.schemas.compile(entry_type, &format!("/{entry_type}"), entry_schema(declared));
        let description = entry_info.pointer("/data/description").and_then(Value::as_str);
        for mut endpoint in
            [search(entry_type, &compiled.schema), get(entry_type, &compiled.schema)]
        {
            endpoint.description = description.unwrap_or_default().to_owned();
            endpoint.tags = vec![entry_type.to_owned()];
            endpoint.blocked = compiled.blocker.clone();
            self.draft.endpoints.push(endpoint);
        }
        Ok(())
    }

    /// Reports an entry type that gives no endpoints.
    pub(crate) fn skip(&mut self, entry_type: &str, why: &Error) {
        let message = format!(
            "the entry type {:?} is left out: {why}",
            text::shorten(entry_type, MAX_NAME_CHARS)
        );
        let pointer = "/data/attributes/entry_types_by_format/json";
        self.findings.push(Finding::new(codes::ENTRY_TYPE_SKIPPED, pointer, message));
    }

    pub(crate) fn finish(mut self) -> Result<Compiled> {
        let (definitions, of_schemas) = self.schemas.finish();
        self.draft.definitions = definitions;
        self.findings.extend(of_schemas.into_iter().map(in_entry_info));
        Ok(Compiled::new(ToolSpec::new(self.draft)?, self.findings))
    }
}

/// Turns `/TYPE/properties/…` into the place in `/info/TYPE` that it came from.
fn in_entry_info(mut finding: Finding) -> Finding {
    let place = finding.pointer.trim_start_matches('/');
    let (entry_type, inside) = place.split_at(place.find('/').unwrap_or(place.len()));
    (finding.document, finding.pointer) =
        (Some(format!("info/{entry_type}")), format!("/data{inside}"));
    finding
}

/// An entry as the codec hands it on: its attributes beside its `id` and `type`.
fn entry_schema(declared: &Map<String, Value>) -> Value {
    // JSON:API fixes these three, and servers are known to declare them wrongly.
    let fixed = [
        (
            "id",
            json!({"type": "string", "description": "The entry's identifier in this database."}),
        ),
        ("type", json!({"type": "string", "description": "The entry's type."})),
        (
            "relationships",
            json!({"type": "object", "description": "The ids of related entries, by their type."}),
        ),
    ];
    let mut properties: Map<_, _> =
        fixed.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    for (name, definition) in declared {
        properties.entry(name).or_insert_with(|| property::schema(definition));
    }
    json!({"type": "object", "required": ["id"], "properties": properties})
}

fn search(entry_type: &str, entry: &Schema) -> EndpointSpec {
    let mut endpoint = EndpointSpec::new(format!("search_{entry_type}"), Effect::ReadOnly);
    endpoint.summary = format!("Search {entry_type} by a filter on their properties");
    endpoint.http = Some(HttpRoute::new("GET", format!("/{entry_type}")));
    let text = || json!({"type": "string"});
    let from = |minimum: u8| json!({"type": "integer", "minimum": minimum});
    let parameters = [
        ("filter", text(), FILTER),
        (
            "sort",
            text(),
            "Fields to sort by, separated by commas; `-` before one reverses its order.",
        ),
        ("page_limit", from(1), "The most entries to return."),
        ("page_offset", from(0), "How many entries to skip."),
        ("page_number", from(0), "The page, where the `link` header's URL has it."),
        ("page_cursor", text(), "The cursor, where the `link` header's URL has it."),
        (
            "page_above",
            text(),
            "The value to continue above, where the `link` header's URL has it.",
        ),
        (
            "page_below",
            text(),
            "The value to continue below, where the `link` header's URL has it.",
        ),
    ];
    endpoint.parameters = parameters
        .map(|(name, schema, about)| parameter(name, Location::Query, schema, about))
        .into();
    endpoint.outputs.push(OutputSpec::new(json!({"type": "array", "items": entry})));
    endpoint
}

fn get(entry_type: &str, entry: &Schema) -> EndpointSpec {
    let mut endpoint = EndpointSpec::new(format!("get_{entry_type}"), Effect::ReadOnly);
    endpoint.summary = format!("Get one of the {entry_type} by its id");
    endpoint.http = Some(HttpRoute::new("GET", format!("/{entry_type}/{{id}}")));
    let id = parameter("id", Location::Path, json!({"type": "string"}), "The entry's identifier.");
    endpoint.parameters.push(id.required());
    // A server may answer an unknown id with `null`.
    let mut entry_or_null = entry.clone();
    if let Some(declared) = entry_or_null.make_mut().get_mut("type") {
        *declared = json!(["object", "null"]);
    }
    endpoint.outputs.push(OutputSpec::new(entry_or_null));
    endpoint
}

fn parameter(name: &str, location: Location, schema: Value, description: &str) -> ParameterSpec {
    let mut parameter = ParameterSpec::new(name, location, schema);
    parameter.description = description.to_owned();
    parameter
}
