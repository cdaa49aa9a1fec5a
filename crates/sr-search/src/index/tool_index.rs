//! One tool's share of an index.

use std::{
    fmt,
    sync::{Arc, LazyLock, Mutex, OnceLock},
    thread,
};

use sr_model::ToolSpec;

use super::document::{Document, Reader};
use crate::{WordLists, semantic::PassageVectors};

/// Fewer endpoints are not worth a thread.
const SMALLEST_PART: usize = 128;
static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, |cores| cores.get().min(8)));

/// What search knows of one tool. Clones share the work, which is done on first use.
#[derive(Clone)]
pub struct ToolIndex {
    shared: Arc<Shared>,
    words: WordLists,
    /// The documents of the endpoints, in equal parts that can be read side by side.
    parts: Arc<[OnceLock<Vec<Arc<Document>>>]>,
}

struct Shared {
    tool: ToolSpec,
    hidden_fields: Vec<String>,
    pinned: Vec<String>,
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
        let parts = (tool.endpoints().len() / SMALLEST_PART).clamp(1, *THREADS);
        let shared = Arc::new(Shared {
            tool,
            hidden_fields: hidden_fields.into_iter().map(|id| id.as_ref().to_owned()).collect(),
            pinned: pinned_arguments.into_iter().map(|name| name.as_ref().to_owned()).collect(),
            passage_vectors: PassageVectors::default(),
            word_vectors: PassageVectors::default(),
        });
        Self { shared, words: WordLists::default(), parts: vec![OnceLock::new(); parts].into() }
    }

    /// The same tool as `words` make it read.
    pub(crate) fn read_with(self, words: &WordLists) -> Self {
        if self.words.is(words) {
            return self;
        }
        let parts = self.parts.iter().map(|_| OnceLock::new()).collect();
        Self { words: words.clone(), parts, ..self }
    }

    /// The contract that it covers.
    pub fn tool(&self) -> &ToolSpec {
        &self.shared.tool
    }

    /// The documents of all `tools`, in order. Those that are new are read on several threads.
    pub(crate) fn documents<'a>(tools: &[&'a Self]) -> impl Iterator<Item = &'a Arc<Document>> {
        let parts = || tools.iter().flat_map(|&it| (0..it.parts.len()).map(move |n| (it, n)));
        let is_unread = |part: &OnceLock<_>| part.get().is_none();
        let unread = tools.iter().filter(|it| it.parts.iter().any(is_unread));
        let endpoints: usize = unread.map(|it| it.tool().endpoints().len()).sum();
        let queue = Mutex::new(parts());
        let next = || queue.lock().ok()?.next();
        let read = || std::iter::from_fn(next).for_each(|(tool, number)| _ = tool.part(number));
        thread::scope(|scope| {
            for _ in 1..(endpoints / SMALLEST_PART).min(*THREADS) {
                let _left_to_the_others = thread::Builder::new().spawn_scoped(scope, read);
            }
            read();
        });
        parts().flat_map(|(tool, number)| tool.part(number))
    }

    fn part(&self, number: usize) -> &[Arc<Document>] {
        let Shared { tool, hidden_fields, pinned, .. } = &*self.shared;
        let parts = &self.parts;
        let read = || {
            let size = tool.endpoints().len().div_ceil(parts.len());
            let mut reader = Reader::new(tool, hidden_fields, pinned, &self.words);
            let endpoints = tool.endpoints().skip(number * size).take(size);
            endpoints.map(|endpoint| Arc::new(reader.read(endpoint))).collect()
        };
        parts.get(number).map_or(&[], |part| part.get_or_init(read))
    }

    pub(crate) fn passage_vectors(&self) -> &PassageVectors {
        &self.shared.passage_vectors
    }

    pub(crate) fn word_vectors(&self) -> &PassageVectors {
        &self.shared.word_vectors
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
