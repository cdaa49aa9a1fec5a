//! What is known about the records beyond one reply.

use serde::Serialize;
use serde_json::{Map, Value};

/// How far the fetching of all pages got.
#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Paging {
    /// How many pages were joined.
    pub pages: usize,
    /// Whether they are all that the upstream has. It is false when in doubt.
    pub complete: bool,
    /// Why it is not complete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether records are known to be missing, and not merely feared to be.
    #[serde(skip)]
    pub lacks_records: bool,
}

/// One reply as a page of a list, before fields were selected.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// What follows it.
    pub sequel: Sequel,
    /// The keys that lead to its records, joined by dots.
    pub records_at: String,
    /// How many records it has, if it has a list.
    pub count: Option<u64>,
    /// How many records the upstream says there are from this page's first on.
    pub remaining: Option<u64>,
    /// Whether its body tells of an error, although its status does not.
    pub reports_failure: bool,
    /// The same for two pages with the same records.
    pub identity: u64,
    /// The places that speak of the next page, which only the last page is right about.
    pub pointers: Vec<String>,
    /// If pages may be counted from 0 or from 1: the arguments of the second page in each case.
    pub second_pages: Option<[Map<String, Value>; 2]>,
}

/// What follows a page. The arguments are all those that the caller gives in the next call.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Sequel {
    /// Nothing tells.
    #[default]
    Unknown,
    /// Nothing follows.
    End,
    /// The reply says that there is more.
    Stated(Map<String, Value>),
    /// The page looks full.
    Likely(Map<String, Value>),
    /// The page looks short, but a server may give less than it is asked for.
    Possible(Map<String, Value>),
    /// There is or may be more, and no arguments that the caller can give ask for it.
    OutOfReach,
}
