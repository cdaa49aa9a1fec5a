//! What documents compile to, which bytes calls send, and what replies become.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "test helpers")]

mod contracts;
mod extras;
mod fixtures;
#[path = "../support/mod.rs"]
mod support;

support::case_files!(
    styles,
    parameters,
    paths,
    json_bodies,
    directions,
    forms,
    other_bodies,
    media_types,
    lenient,
    swagger,
    responses
);
