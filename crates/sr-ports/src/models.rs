//! The models that search and planning can use. Their output is untrusted data.

use futures::future::BoxFuture;
use sr_model::Result;

/// Turns texts into vectors that lie close together when the texts mean the same.
pub trait Embedder: Send + Sync {
    /// One vector for each text, in order and all of one length. They need not be normalised.
    ///
    /// `texts` may hold a whole catalogue; an implementation splits it into batches as it needs.
    fn embed<'a>(
        &'a self,
        texts: &'a [String],
        role: TextRole,
    ) -> BoxFuture<'a, Result<Vec<Vec<f32>>>>;
}

/// Which side of a search a text is on. Some models embed the two differently.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TextRole {
    /// What somebody asked for. It may be private, so it is not to be stored.
    Query,
    /// What a contract says about an endpoint. It recurs from run to run.
    Passage,
}
