//! The whole command against hostile folders, documents and upstreams.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "helpers of tests")]

mod canary;
mod planners;
#[cfg(unix)]
mod plugins;
#[path = "../behaviour/project.rs"]
mod project;
mod terminal;
mod trust;
