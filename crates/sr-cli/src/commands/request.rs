//! A call as it is written on a command line.

use std::{fs, io, io::Read};

use clap::Args;
use schemarouter::{Call, Error, ErrorCode, Result, View, contract::Endpoint};
use serde_json::{Map, Value};
use sr_gateway::LocalFiles;

use crate::{options::pair, setup::usage};

#[derive(Args)]
pub(crate) struct Request {
    /// The endpoint, as SOURCE.ENDPOINT
    pub(super) route: String,
    /// Arguments, typed by the endpoint's schema; where one takes bytes, @FILE reads them
    #[arg(value_name = "NAME=VALUE", value_parser = pair)]
    pairs: Vec<(String, String)>,
    /// Arguments as a JSON object; @FILE and @- read it
    #[arg(long = "args", value_name = "JSON")]
    json_arguments: Option<String>,
    /// The body's media type, where the endpoint takes several
    #[arg(long, value_name = "TYPE")]
    content_type: Option<String>,
}

impl Request {
    pub(super) fn to_call(&self, view: &View) -> Result<Call> {
        self.call_of(view.route(&self.route)?.endpoint())
    }

    pub(super) fn call_of(&self, endpoint: &Endpoint) -> Result<Call> {
        let chosen = self.content_type.as_deref().map(|it| endpoint.with_content_type(it));
        let chosen = chosen.transpose()?;
        let endpoint = chosen.as_ref().unwrap_or(endpoint);
        let mut arguments = read_arguments(self.json_arguments.as_deref())?;
        for (name, text) in &self.pairs {
            let file = text.strip_prefix('@').and_then(|path| {
                sr_schema::file_argument(endpoint, name, || {
                    LocalFiles::read_unlisted(path.as_ref())
                })
            });
            let value =
                file.unwrap_or_else(|| Ok(sr_schema::parse_argument(endpoint, name, text)))?;
            if arguments.insert(name.clone(), value).is_some() {
                return Err(invalid(format!("`{name}` is given twice"))
                    .with_help(format!("write a list as `{name}=a,b`")));
            }
        }
        let mut call = Call::new(&self.route).args(arguments);
        call.content_type.clone_from(&self.content_type);
        Ok(call)
    }
}

/// Reads the value of an `--args` option.
pub(super) fn read_arguments(option: Option<&str>) -> Result<Map<String, Value>> {
    let Some(option) = option else { return Ok(Map::new()) };
    let mut bytes = Vec::new();
    let read = match option.strip_prefix('@') {
        Some("-") => io::stdin().read_to_end(&mut bytes),
        Some(path) => fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        None => option.as_bytes().read_to_end(&mut bytes),
    };
    read.map_err(|error| usage(format!("cannot read `--args {option}`: {error}")))?;

    let parsed = sr_resolve::parse_json_file("--args", &bytes)
        .map_err(|error| error.with_code(ErrorCode::InvalidArguments))?;
    if let Some(pointer) = parsed.oversized_integers.first() {
        return Err(invalid(format!("the integer at `{pointer}` needs more than 64 bits")));
    }
    if let Some(pointer) = parsed.duplicate_keys.first() {
        return Err(invalid(format!("`{pointer}` is given twice")));
    }
    match parsed.value {
        Value::Object(arguments) => Ok(arguments),
        _ => Err(invalid("`--args` must be a JSON object of arguments by name")),
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
