//! What a caller learns when an operation fails.

use std::error::Error as StdError;
use std::fmt::Display;

use sr_model::{Error, ErrorCode};
use tokio_postgres::error::DbError;

pub(crate) type Cause = Box<dyn StdError + Send + Sync>;
pub(crate) type Fallible<T> = Result<T, Cause>;

pub(crate) fn failure(cause: impl Display) -> Error {
    Error::new(ErrorCode::StorageFailed, format!("the PostgreSQL store failed: {cause}"))
}

/// Gives the innermost cause. A server's error is cut to its message: its details quote rows.
pub(crate) fn explained(cause: Cause) -> Error {
    let outermost: &(dyn StdError + 'static) = &*cause;
    let chain: Vec<_> = std::iter::successors(Some(outermost), |&it| it.source()).collect();
    let innermost = chain.last().unwrap_or(&outermost);
    let error = match innermost.downcast_ref::<DbError>() {
        Some(refusal) => failure(refusal.message()),
        None => failure(innermost),
    };
    if chain.iter().any(|it| it.to_string().contains("TLS handshake")) {
        return error.with_help(
            "name the server's authority in `store.tls.ca_file`, \
             or add `?sslmode=disable` to `store.url` on a network that you trust",
        );
    }
    error
}
