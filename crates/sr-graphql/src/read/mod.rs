//! A schema as it was read, from SDL or from an introspection result.

mod introspection;
mod legacy;
mod text;

use std::fmt;

use apollo_compiler::ast;
use sr_model::{Compiled, Finding, Limits, Result};
use sr_resolve::Document;

#[cfg(feature = "client")]
pub(crate) use self::{introspection::schema_in, text::looks_like_sdl};

/// A parsed GraphQL schema, perhaps with saved operations.
#[must_use]
pub struct SchemaDocument {
    pub(crate) name: String,
    pub(crate) schema: ast::Document,
    /// With the name of their file.
    pub(crate) operations: Option<(String, ast::Document)>,
    pub(crate) findings: Vec<Finding>,
}

impl SchemaDocument {
    /// Parses SDL. `name` appears in messages, so it holds no secret.
    ///
    /// # Errors
    /// `invalid_document` with the line of the first syntax error, or `limit_exceeded`.
    pub fn parse(name: &str, bytes: &[u8], limits: &Limits) -> Result<Self> {
        let text = text::decode(name, bytes, limits)?;
        let schema = text::parse(name, &text, limits).or_else(|error| {
            legacy::modernised(&text).map_or(Err(error), |text| text::parse(name, &text, limits))
        })?;
        Ok(Self { name: name.to_owned(), schema, operations: None, findings: Vec::new() })
    }

    /// Reads an introspection result: a whole reply, its `data`, or its `__schema`.
    ///
    /// # Errors
    /// `invalid_document` if it is none of these.
    pub fn from_introspection(document: &Document) -> Result<Self> {
        let (schema, findings) = introspection::read(document)?;
        Ok(Self { name: document.name().to_owned(), schema, operations: None, findings })
    }

    /// Adds a file of named operations, each of which becomes an endpoint.
    ///
    /// # Errors
    /// Those of [`SchemaDocument::parse`].
    pub fn with_operations(self, name: &str, bytes: &[u8], limits: &Limits) -> Result<Self> {
        let operations = text::parse(name, &text::decode(name, bytes, limits)?, limits)?;
        Ok(Self { operations: Some((name.to_owned(), operations)), ..self })
    }

    /// Compiles it to the contract of the source called `name`.
    ///
    /// # Errors
    /// `invalid_document` if it has neither queries nor mutations, or `limit_exceeded`.
    pub fn compile(&self, name: &str, limits: &Limits) -> Result<Compiled> {
        crate::compile::compile(name, self, limits)
    }
}

impl fmt::Debug for SchemaDocument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SchemaDocument").field(&self.name).finish()
    }
}
