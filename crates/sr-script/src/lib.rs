//! Runs a model's JavaScript in a child process.
//!
//! The engine is written in C, so this crate assumes that a script can take its process over. It
//! promises that
//!
//! - the child gets no environment and, on Linux, can only compute and use its pipe;
//! - nothing that the child sends is more than a request that any script could make;
//! - the parent ends the child at its deadline, past its memory, or when the caller has gone.
//!
//! It knows no router and no policy: whoever runs a script answers its [`Request`]s.

#[cfg(feature = "engine")]
mod child;
mod engine;
mod message;
mod parent;
mod settings;

pub use engine::Engine;
pub use message::Function;
pub use parent::{Ended, Request};
pub use settings::ScriptSettings;
