//! One tool's share of an index.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use sr_model::ToolSpec;

use super::{
    document::{Document, Reader},
    vectors::PassageVectors,
};

/// What search knows of one tool. Clones share the work, which is done on first use.
#[derive(Clone)]
pub struct ToolIndex(Arc<Shared>);

struct Shared {
    tool: ToolSpec,
    hidden_fields: Vec<String>,
    pinned: Vec<String>,
    documents: OnceLock<Vec<Arc<Document>>>,
    passage_vectors: PassageVectors,
    word_vectors: PassageVectors,
}

impl ToolIndex {
    /// Covers `tool`, except for the fields with these ids and the arguments with these names.
    pub fn new(
        tool: ToolSpec,
        hidden_fields: impl IntoIterator<Item: AsRef<str>>,
        pinned_arguments: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        Self(Arc::new(Shared {
            tool,
            hidden_fields: hidden_fields.into_iter().map(|id| id.as_ref().to_owned()).collect(),
            pinned: pinned_arguments.into_iter().map(|name| name.as_ref().to_owned()).collect(),
            documents: OnceLock::new(),
            passage_vectors: PassageVectors::default(),
            word_vectors: PassageVectors::default(),
        }))
    }

    /// The contract that it covers.
    pub fn tool(&self) -> &ToolSpec {
        &self.0.tool
    }

    pub(super) fn documents(&self) -> &[Arc<Document>] {
        let Shared { tool, hidden_fields, pinned, documents, .. } = &*self.0;
        documents.get_or_init(|| {
            let mut reader = Reader::new(tool, hidden_fields, pinned);
            tool.endpoints().map(|endpoint| Arc::new(reader.read(endpoint))).collect()
        })
    }

    pub(super) fn passage_vectors(&self) -> &PassageVectors {
        &self.0.passage_vectors
    }

    pub(super) fn word_vectors(&self) -> &PassageVectors {
        &self.0.word_vectors
    }
}

/// Covers the whole of a tool.
impl From<ToolSpec> for ToolIndex {
    fn from(tool: ToolSpec) -> Self {
        Self::new(tool, None::<&str>, None::<&str>)
    }
}

impl fmt::Debug for ToolIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ToolIndex").field(self.tool()).finish()
    }
}
