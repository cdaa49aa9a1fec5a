//! One-line ways to read a text under a schema.

use serde_json::Value;
use sr_model::Result;
use sr_validate::{Deadline, Engine, Options, Parsed, Piece, Report, ValidationSettings};

pub(crate) struct Schema(Engine, Piece);

impl Schema {
    /// `schema` holds its definitions under `$defs`.
    pub(crate) fn new(schema: &Value) -> Self {
        let definitions =
            schema.get("$defs").map(|all| serde_json::from_value(all.clone()).unwrap());
        let engine = Engine::new(&definitions.unwrap_or_default(), ValidationSettings::default());
        Self(engine, Piece::new(String::new(), &schema.clone().into()))
    }

    pub(crate) fn read_with(&self, text: &str, options: &Options<'_>) -> Result<(Parsed, Report)> {
        let (parsed, report) = self.0.read(&self.1, &mut text.to_owned(), options)?;
        Ok((parsed, report?))
    }

    pub(crate) fn read(&self, text: &str) -> Result<(Parsed, Report)> {
        self.read_with(text, &Options::new(&Deadline::default()))
    }

    pub(crate) fn violations(&self, text: &str) -> Vec<String> {
        self.read(text).unwrap().1.violations.iter().map(ToString::to_string).collect()
    }
}
