//! All that an adapter which calls over HTTP needs: [`sr_source`] with its `http` feature.
//!
//! A [`Protocol`] compiles a document and binds it with [`Context::bind_http`]. Its [`Codec`]
//! encodes calls and decodes replies.

pub use sr_source::{
    Codec, Context, Detect, NestedParams, PrincipalCredentials, Progress, Protocol, Protocols,
    Source, SourceSettings, codes,
};
