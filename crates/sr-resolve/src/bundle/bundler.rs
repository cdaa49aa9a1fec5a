//! Gathers the documents that a first one refers to, without reading any itself.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use serde_json::Value;
use sr_model::{Error, ErrorCode, Limits, Result};

use super::address::{Address, Boundary, Location};
use super::roles::Role;
use super::{Bundle, Unresolved, split};
use crate::parse::within;
use crate::{Document, pointer};

/// Names one document after another, and is handed their bytes.
///
/// It names nothing outside the first document's origin or folder tree, and nothing beyond its
/// budgets. Call [`Bundler::next_document`] and [`Bundler::supply`] in turn, then [`Bundler::finish`].
#[derive(Debug)]
pub struct Bundler {
    bundle: Bundle,
    limits: Limits,
    /// References that have not been tried.
    fresh: Vec<Reference>,
    /// References to documents that were lacking, nearest to the first document first.
    waiting: VecDeque<Reference>,
    scanned: HashSet<(String, Role)>,
    /// How many references away from the first document each other one is.
    depths: HashMap<String, usize>,
    bytes: usize,
    asked: Option<Request>,
}

#[derive(Debug)]
struct Reference {
    at: String,
    text: String,
    /// What its target is.
    role: Role,
}

#[derive(Debug)]
struct Request {
    address: Address,
    depth: usize,
    reference: Reference,
}

impl Bundler {
    /// Starts from a document that was read at `location`, after any redirects.
    ///
    /// # Errors
    /// `invalid_config` for a file whose path is not absolute.
    pub fn new(document: Document, location: &Location, limits: &Limits) -> Result<Self> {
        Ok(Self::around(Bundle::single(document, location)?, limits))
    }

    /// Starts from a file whose references may reach all of `folder`, a canonical path.
    ///
    /// # Errors
    /// `invalid_config` if the file's path is not absolute, or not inside the folder.
    pub fn within(document: Document, file: &Path, folder: &Path, limits: &Limits) -> Result<Self> {
        if !file.starts_with(folder) {
            let message = "`ref_root` must be a folder that holds the document";
            return Err(Error::new(ErrorCode::InvalidConfig, message));
        }
        let address = Location::File(file.to_owned()).address()?;
        Ok(Self::around(
            Bundle::new(document, address, Boundary::Folder(folder.to_owned())),
            limits,
        ))
    }

    /// Gathers for a [lenient](Bundle::lenient) bundle, which also reads `x-ms-paths` and leaves
    /// dynamic references to the compiler.
    #[must_use]
    pub fn lenient(mut self, lenient: bool) -> Self {
        self.bundle.lenient = lenient;
        if lenient {
            self.scan("/x-ms-paths".to_owned(), Role::ApiByKey);
        }
        self
    }

    fn around(bundle: Bundle, limits: &Limits) -> Self {
        let role = Role::of_root(bundle.first.root());
        let mut bundler = Self {
            bundle,
            limits: *limits,
            fresh: Vec::new(),
            waiting: VecDeque::new(),
            scanned: HashSet::new(),
            depths: HashMap::new(),
            bytes: 0,
            asked: None,
        };
        bundler.scan(String::new(), role);
        bundler
    }

    /// The document to read next, or nothing when the bundle is complete.
    ///
    /// # Errors
    /// `limit_exceeded` when a budget is spent; `reference_refused` for a reference that leaves the
    /// origin, or for an identifier, anchor or dynamic keyword that cannot be bundled.
    pub fn next_document(&mut self) -> Result<Option<Location>> {
        let Some(request) = self.asked.take().or_else(|| self.next_request()) else {
            // A document that stands alone loses only the endpoints that reach its flaws.
            return if self.bundle.others.is_empty() {
                Ok(None)
            } else {
                self.refuse_flaws().map(|()| None)
            };
        };
        let location = self.admit(&request);
        self.asked = Some(request);
        location.map(Some)
    }

    /// The most bytes that the next document can have. A reader need take only one more than that.
    #[must_use]
    pub fn max_bytes(&self) -> usize {
        self.limits.max_document_bytes.min(self.limits.max_ref_bytes.saturating_sub(self.bytes))
    }

    /// Takes the document that was named last. `found_at` is where redirects or symbolic links led.
    ///
    /// # Errors
    /// `limit_exceeded`; `reference_refused` if it was found outside the origin or is not structured data.
    pub fn supply(&mut self, found_at: &Location, bytes: &[u8]) -> Result<()> {
        let request =
            self.asked.take().ok_or_else(|| refused("no document was asked for".into()))?;
        match self.read(&request, found_at, bytes) {
            Ok((document, found)) => {
                self.add(request, document, found);
                Ok(())
            }
            Err(error) => {
                self.asked = Some(request);
                Err(error)
            }
        }
    }

    /// The complete bundle.
    ///
    /// # Errors
    /// As for [`Bundler::next_document`], or `reference_refused` if a document is still lacking.
    pub fn finish(mut self) -> Result<Bundle> {
        match self.next_document()? {
            None => Ok(self.bundle),
            Some(_) => Err(refused("a referenced document was not supplied".into())),
        }
    }

    /// Follows references as far as the documents at hand allow.
    fn next_request(&mut self) -> Option<Request> {
        loop {
            // A waiting reference is tried again first: a document read since may hold its `$id`.
            let has_waited = self.fresh.is_empty();
            let reference = self.fresh.pop().or_else(|| self.waiting.pop_front())?;
            match self.bundle.resolve(&reference.at, &reference.text) {
                Ok(target) => self.scan(target.pointer, reference.role),
                Err(Unresolved::OtherDocument(address)) if has_waited => {
                    let referrer = split(&reference.at).0.and_then(|name| self.depths.get(name));
                    return Some(Request { address, depth: referrer.unwrap_or(&0) + 1, reference });
                }
                Err(Unresolved::OtherDocument(_)) => self.waiting.push_back(reference),
                Err(why @ (Unresolved::NotAUri | Unresolved::NoSuchAnchor)) => {
                    self.bundle.index.flaws.insert(reference.at, why.explain(&reference.text));
                }
                Err(Unresolved::NoSuchPlace) => {}
            }
        }
    }

    /// Queues the references under a place, once.
    fn scan(&mut self, mut at: String, role: Role) {
        if !self.scanned.insert((at.clone(), role)) {
            return;
        }
        let Bundle { first, others, index, .. } = &mut self.bundle;
        let (name, inside) = split(&at);
        let document = name.map_or(Some(&*first), |name| others.get(name));
        let Some(value) = document.and_then(|document| pointer::lookup(document.root(), inside))
        else {
            return;
        };
        let mut found = Vec::new();
        role.walk(value, &mut at, &mut |object, role, at| {
            if role.is_schema() {
                index.declare(object, at);
            }
            if let Some(Value::String(text)) = object.get("$ref") {
                found.push(Reference { at: at.to_owned(), text: text.clone(), role });
            }
        });
        self.fresh.extend(found.into_iter().rev());
    }

    fn admit(&self, request: &Request) -> Result<Location> {
        self.refuse_flaws()?;
        let Reference { at, text, .. } = &request.reference;
        let boundary = &self.bundle.index.boundary;
        let outside = || refused(format!("the reference `{text}` leads outside {boundary}"));
        let location =
            boundary.locate(&request.address).ok_or_else(|| self.error_at(at, outside()))?;
        let Limits { max_ref_depth, max_ref_documents, .. } = self.limits;
        let count = self.bundle.others.len() + 1;
        within(request.depth, max_ref_depth, "the chain of referenced documents", "max_ref_depth")
            .and(within(
                count,
                max_ref_documents,
                "the number of referenced documents",
                "max_ref_documents",
            ))
            .map_err(|error| self.error_at(at, error))?;
        Ok(location)
    }

    fn read(
        &self,
        request: &Request,
        found_at: &Location,
        bytes: &[u8],
    ) -> Result<(Document, Address)> {
        let Reference { at, text, .. } = &request.reference;
        let refuse =
            |cause: String| self.error_at(at, refused(format!("the reference `{text}` {cause}")));
        let (found, index) = (found_at.address()?, &self.bundle.index);
        if index.boundary.locate(&found).is_none() {
            return Err(refuse(format!("is redirected outside {}", index.boundary)));
        }
        let total = self.bytes.saturating_add(bytes.len());
        within(
            total,
            self.limits.max_ref_bytes,
            "the size of referenced documents in bytes",
            "max_ref_bytes",
        )
        .map_err(|error| self.error_at(at, error))?;
        let name = request.address.relative_to(index.first_address());
        let document =
            Document::parse(&name, bytes, &self.limits).map_err(|error| match error.code() {
                ErrorCode::InvalidDocument => error.with_code(ErrorCode::ReferenceRefused),
                _ => error,
            })?;
        if !matches!(document.root(), Value::Object(_) | Value::Array(_) | Value::Bool(_)) {
            return Err(refuse("names a document that is not structured JSON or YAML".into()));
        }
        Ok((document, found))
    }

    fn add(
        &mut self,
        Request { address, depth, reference }: Request,
        document: Document,
        found: Address,
    ) {
        let name = document.name().to_owned();
        let root = format!("{name}#");
        let role = match Role::of_root(document.root()) {
            Role::Schema if reference.role.is_schema() => Role::Library,
            _ => Role::Api,
        };
        self.bundle.index.add_document(&root, address, found);
        self.bundle.index.declare_all(document.root(), role, &root);
        self.bytes += document.text().len();
        self.depths.insert(name.clone(), depth);
        self.bundle.others.insert(name, document);
        self.fresh.push(reference);
        if role == Role::Library {
            self.scan(root, Role::Schema);
        }
    }

    fn refuse_flaws(&self) -> Result<()> {
        let Bundle { index, lenient, .. } = &self.bundle;
        match (index.flaws.first_key_value(), index.dynamic.first_key_value()) {
            (Some((at, reason)), _) => Err(self.error_at(at, refused(reason.clone()))),
            (None, Some((at, reason))) if !lenient => Err(self
                .error_at(at, refused(reason.clone()))
                .with_help("`lenient: true` follows one that has only one possible target")),
            (None, _) => Ok(()),
        }
    }

    fn error_at(&self, at: &str, error: Error) -> Error {
        let (name, inside) = split(at);
        match self.bundle.document_named(name) {
            Some(document) => document.error_at(inside, error),
            None => error,
        }
    }
}

fn refused(message: String) -> Error {
    Error::new(ErrorCode::ReferenceRefused, message)
}
