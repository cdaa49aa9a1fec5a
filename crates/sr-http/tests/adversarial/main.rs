//! What documents, callers and upstreams cannot do.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "a helper fails its test"
)]

mod causes;
mod credentials;
mod destinations;
mod documents;
mod large;
mod names;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
