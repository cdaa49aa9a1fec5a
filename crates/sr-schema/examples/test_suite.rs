//! Runs the JSON Schema Test Suite's required tests through `sr-resolve` and this crate.
//!
//! `cargo run -p sr-schema --example test_suite -- SUITE_FOLDER [draft2020-12|draft7|draft4]`
//!
//! Each value is judged as an argument, and as a reply in the suite's own spelling.
//! The suite's remote documents are read from its `remotes` folder and handed to the bundler.

use std::{error::Error, fs, path::Path, process::ExitCode};

use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};
use sr_model::{
    Effect, EndpointSpec, ErrorCode, Limits, OutputSpec, ParameterSpec, ToolDraft, ToolSpec,
};
use sr_resolve::{Bundler, Dialect, Document, Location, SchemaCompiler};
use sr_schema::{Body, Deadline, Hidden, Reply, ResponseMode, Selection, Validators};

/// Where the suite expects its remote documents to be.
const REMOTES: &str = "http://localhost:1234/";

type Fallible<T> = Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Group {
    description: String,
    schema: Value,
    tests: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    description: String,
    data: Box<RawValue>,
    valid: bool,
}

#[derive(Default)]
struct Counts {
    agree: usize,
    refused: usize,
    disagree: usize,
}

fn main() -> Fallible<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    let suite = arguments.next().ok_or("give the folder of the JSON Schema Test Suite")?;
    let draft = arguments.next().unwrap_or_else(|| "draft2020-12".to_owned());
    let meta_schema = match draft.as_str() {
        "draft2020-12" => "https://json-schema.org/draft/2020-12/schema",
        "draft7" => "http://json-schema.org/draft-07/schema#",
        "draft4" => "http://json-schema.org/draft-04/schema#",
        _ => return Err("the draft is one of draft2020-12, draft7 and draft4".into()),
    };
    let suite = Path::new(&suite);
    let mut files = fs::read_dir(suite.join("tests").join(draft))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Fallible<Vec<_>>>()?;
    files.sort();

    let mut counts = Counts::default();
    for file in files.iter().filter(|file| file.is_file()) {
        for group in serde_json::from_slice::<Vec<Group>>(&fs::read(file)?)? {
            let name = format!(
                "{}: {}",
                file.file_stem().unwrap_or_default().display(),
                group.description
            );
            match compile(suite, meta_schema, group.schema) {
                Ok(tool) => run(&name, tool, group.tests, &mut counts)?,
                Err(refusal) => {
                    println!("refused ({}) {name}: {refusal}", group.tests.len());
                    counts.refused += group.tests.len();
                }
            }
        }
    }
    let Counts { agree, refused, disagree } = counts;
    println!("{agree} agree, {refused} refused at import, {disagree} disagree");
    Ok(if disagree == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A tool whose one endpoint takes one argument, `value`, of this schema, and returns one.
fn compile(suite: &Path, meta_schema: &str, mut schema: Value) -> Fallible<ToolSpec> {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.entry("$schema").or_insert(meta_schema.into());
    }
    let dialect = Dialect::of(&schema);
    // A schema is taken to be served where its `$id` says, so that its own origin is at hand.
    let named = schema.get("$id").and_then(Value::as_str).and_then(|id| id.parse().ok());
    let home = Location::Url(named.unwrap_or(format!("{REMOTES}schema-under-test.json").parse()?));
    let mut bundler = Bundler::new(Document::from_value("schema", schema), &home, &Limits::LARGE)?;
    while let Some(location) = bundler.next_document()? {
        let Location::Url(url) = &location else { return Err("a file was named".into()) };
        let path = url.as_str().strip_prefix(REMOTES).ok_or("another origin was named")?;
        bundler.supply(&location, &fs::read(suite.join("remotes").join(path))?)?;
    }
    let bundle = bundler.finish()?;
    let mut compiler = SchemaCompiler::new(&bundle, dialect);
    let compiled = compiler.compile(&bundle.root());
    if let Some(blocker) = compiled.blocker {
        return Err(blocker.to_error().into());
    }
    let mut endpoint = EndpointSpec::new("test", Effect::ReadOnly);
    endpoint.outputs.push(OutputSpec::new(compiled.schema.clone()));
    endpoint.parameters.push(ParameterSpec::new(
        "value",
        sr_model::Location::Argument,
        compiled.schema,
    ));
    let mut draft = ToolDraft::new("suite", "custom");
    draft.endpoints.push(endpoint);
    draft.definitions = compiler.finish().0;
    Ok(ToolSpec::new(draft)?)
}

fn run(group: &str, tool: ToolSpec, cases: Vec<Case>, counts: &mut Counts) -> Fallible<()> {
    let endpoint = tool.endpoint("test").ok_or("the endpoint is missing")?;
    let validators = Validators::new(tool);
    let selection = Selection::new(&endpoint, &[], &Hidden::default())?;
    for case in cases {
        let arguments = Map::from_iter([("value".to_owned(), case.data.get().parse()?)]);
        let as_argument = validators.validate_call(&endpoint, arguments, &Map::new(), Vec::new());
        let (reply, never) =
            (Reply::new(Body::Json(case.data.to_string().into())), Deadline::default());
        let as_reply = validators.validate_reply(&selection, reply, ResponseMode::Strict, &never);
        let codes = [as_argument.err(), as_reply.err()].map(|error| error.map(|it| it.code()));
        let expected = [ErrorCode::InvalidArguments, ErrorCode::InvalidResponse];
        if codes == expected.map(|code| (!case.valid).then_some(code)) {
            counts.agree += 1;
        } else {
            println!("DISAGREE {group}: {}: {codes:?}", case.description);
            counts.disagree += 1;
        }
    }
    Ok(())
}
