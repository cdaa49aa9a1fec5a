//! A document together with those that it refers to.
//!
//! One kind of pointer names any place in a bundle. In the first document it is a JSON Pointer;
//! in another it is that document's relative name, `#` and a JSON Pointer.

mod address;
mod bundler;
mod index;
mod node;
mod reference;
mod roles;

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;
use sr_model::{Finding, Result};

pub use self::address::Location;
use self::address::{Address, Boundary};
pub use self::bundler::Bundler;
use self::index::Index;
pub use self::node::Node;
pub(crate) use self::reference::Unresolved;
use self::roles::Role;
use crate::meter::weight;
use crate::{Dialect, Document, pointer};

/// A document in which references can be followed, with the documents that they lead to.
#[derive(Debug)]
pub struct Bundle {
    first: Document,
    /// By their names relative to the first.
    others: IndexMap<String, Document>,
    index: Index,
    lenient: bool,
}

impl Bundle {
    /// One document, read at `location`, whose references to others stay unresolved.
    ///
    /// # Errors
    /// `invalid_config` for a file whose path is not absolute.
    pub fn single(document: Document, location: &Location) -> Result<Self> {
        Ok(Self::new(document, location.address()?, Boundary::around(location)))
    }

    /// Like [`Bundle::single`], for a document that is known only by its name.
    #[must_use]
    pub fn local(document: Document) -> Self {
        let address = Address::made_up(document.name());
        Self::new(document, address, Boundary::Nowhere)
    }

    fn new(first: Document, address: Address, boundary: Boundary) -> Self {
        let mut index = Index::new(address, boundary, Dialect::of(first.root()));
        let is_openapi = first.root().get("openapi").is_some();
        if let Some(name) = first.root().get("$self").and_then(Value::as_str).filter(|_| is_openapi)
        {
            index.declare_self(name);
        }
        index.declare_all(first.root(), Role::of_root(first.root()), "");
        Self { first, others: IndexMap::new(), index, lenient: false }
    }

    /// Has compilers read common slips as the publisher meant them, each with a finding.
    #[must_use]
    pub fn lenient(self, lenient: bool) -> Self {
        Self { lenient, ..self }
    }

    /// Whether slips are read as they were meant.
    #[must_use]
    pub fn is_lenient(&self) -> bool {
        self.lenient
    }

    /// The root of the first document.
    #[must_use]
    pub fn root(&self) -> Node<'_> {
        Node::new(self, String::new(), self.first.root())
    }

    /// The first document.
    #[must_use]
    pub fn document(&self) -> &Document {
        &self.first
    }

    /// Gives each finding its line and, if a [`Node::pointer`] lies in another document, that name.
    pub fn locate(&self, findings: &mut [Finding]) {
        let mut by_document = HashMap::<_, Vec<_>>::new();
        for finding in findings {
            if let (Some(name), inside) = split(&finding.pointer) {
                (finding.document, finding.pointer) = (Some(name.to_owned()), inside.to_owned());
            }
            by_document.entry(finding.document.clone()).or_default().push(finding);
        }
        for (name, findings) in by_document {
            let Some(document) = self.document_named(name.as_deref()) else { continue };
            let pointers: Vec<_> =
                findings.iter().map(|finding| finding.pointer.as_str()).collect();
            let lines = document.lines(&pointers);
            for (finding, line) in findings.into_iter().zip(lines) {
                finding.line = Some(line);
            }
        }
    }

    /// What parsing found in all the documents.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let mut findings = self.first.findings();
        for (name, document) in &self.others {
            for mut finding in document.findings() {
                finding.document = Some(name.clone());
                findings.push(finding);
            }
        }
        findings
    }

    /// The dialect that a `$schema` at or above a place declares.
    pub(crate) fn dialect_at(&self, at: &str) -> Option<Dialect> {
        self.index.scope(at).dialect
    }

    /// Why the schema at a place cannot be used, if its `$id` or anchor is at fault.
    pub(crate) fn flaw_at(&self, at: &str) -> Option<&str> {
        self.index.flaws.get(at).map(String::as_str)
    }

    /// The place in which the first document keeps its named schemas.
    pub(crate) fn schema_folder(&self) -> &'static str {
        match (Role::of_root(self.first.root()), Dialect::of(self.first.root())) {
            (_, Dialect::Swagger2) => "/definitions",
            (Role::Api, _) => "/components/schemas",
            _ => "/$defs",
        }
    }

    /// The schemas that have a name in any of the documents.
    pub(crate) fn named_schemas(&self) -> impl Iterator<Item = Node<'_>> {
        let others =
            self.others.iter().map(|(name, it)| Node::new(self, format!("{name}#"), it.root()));
        others.chain([self.root()]).flat_map(|root| {
            let components = root.get("components").and_then(|all| all.get("schemas"));
            let tables = [components, root.get("definitions"), root.get("$defs")];
            let schemas = tables.into_iter().flatten().flat_map(|table| table.entries());
            schemas.map(|(_, schema)| schema).chain([root])
        })
    }

    /// The schemas with this `$dynamicAnchor` or, for the empty name, with `$recursiveAnchor`.
    pub(crate) fn dynamic_anchors(&self, name: &str) -> &[String] {
        self.index.dynamic_anchors.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether a place is the root of an OpenAPI or OpenRPC document, and so no schema.
    pub(crate) fn is_api_root(&self, at: &str) -> bool {
        split(at).1.is_empty() && self.value_at(at).is_some_and(|it| Role::of_root(it) == Role::Api)
    }

    /// The steps that copying all the documents takes.
    pub(crate) fn weight(&self) -> usize {
        self.others.values().chain([&self.first]).map(|document| weight(document.root())).sum()
    }

    fn document_named(&self, name: Option<&str>) -> Option<&Document> {
        name.map_or(Some(&self.first), |name| self.others.get(name))
    }

    pub(crate) fn value_at(&self, at: &str) -> Option<&Value> {
        let (name, inside) = split(at);
        pointer::lookup(self.document_named(name)?.root(), inside)
    }
}

/// A bundle's pointer as the name of its document, unless that is the first, and a JSON Pointer.
fn split(at: &str) -> (Option<&str>, &str) {
    match at.split_once('#') {
        Some((name, inside)) if !at.starts_with('/') => (Some(name), inside),
        _ => (None, at),
    }
}
