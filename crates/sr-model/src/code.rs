//! The stable parts of a failure: its code, and what became of the call.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why something failed. Wording may improve between releases; codes keep their meaning.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The configuration is malformed.
    InvalidConfig,
    /// A source's document is malformed.
    InvalidDocument,
    /// A document or reference budget ran out.
    LimitExceeded,
    /// Bundling met a reference that may not be followed.
    ReferenceRefused,
    /// A URL, address or document redirect is not allowed.
    NetworkDenied,
    /// No visible endpoint has this route.
    UnknownRoute,
    /// The endpoint declares no such field.
    UnknownField,
    /// The arguments do not fit the contract, or a value cannot be placed safely.
    InvalidArguments,
    /// The call needs something that a finding rules out.
    Unsupported,
    /// The endpoint has no approved destination.
    Unbound,
    /// A fingerprint no longer matches.
    StaleContract,
    /// Policy refuses the call.
    PolicyDenied,
    /// A budget or rate limit is spent.
    BudgetExceeded,
    /// A strict audit sink did not take the record.
    AuditFailed,
    /// A hook failed.
    HookFailed,
    /// Nobody has answered the request for approval, or nobody can.
    ApprovalRequired,
    /// Somebody refused, or the approval callback failed.
    ApprovalDenied,
    /// The upstream answered with an error status, a redirect or an error result.
    UpstreamError,
    /// There was no connection, or it broke.
    UpstreamUnreachable,
    /// The deadline passed.
    Timeout,
    /// The reply is past the size bound.
    ResponseTooLarge,
    /// The reply has a bad envelope or violates its schema.
    InvalidResponse,
    /// A local file, store or shared service could not be read or written.
    StorageFailed,
    /// The caller withdrew the call, or went away before it ended.
    Cancelled,
    /// A person must log in, or the caller has no token to exchange.
    LoginRequired,
    /// A script threw an error of its own, or its engine stopped.
    ScriptFailed,
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What became of a call that failed, so that nobody repeats a write blindly.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing left this process.
    NotSent,
    /// The upstream certainly did nothing.
    Rejected,
    /// The upstream reported success, and something failed afterwards.
    Applied,
    /// The call may or may not have taken effect.
    Unknown,
}

impl Outcome {
    /// What a JSON-RPC error with this code says about its request. Only one that could not be
    /// read, or matched to a method and its parameters, was certainly not run.
    pub fn of_json_rpc_error(code: Option<i64>) -> Self {
        match code {
            Some(-32700 | -32602..=-32600) => Self::Rejected,
            _ => Self::Unknown,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
