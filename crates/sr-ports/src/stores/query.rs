//! Which records to read, a page at a time.

use std::fmt;
use std::str::FromStr;

use sr_model::{Error, ErrorCode, Result};
use sr_policy::Verdict;

/// Asks for one page of records, newest first. A record must pass every filter that is set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordQuery {
    /// A principal's [pseudonym](sr_policy::Principal::pseudonym).
    pub principal: Option<String>,
    /// A route, or the start of one and then `*`.
    pub route: Option<String>,
    /// What policy said.
    pub verdict: Option<Verdict>,
    /// The first millisecond since the Unix epoch that counts.
    pub since_ms: Option<u64>,
    /// The first one that no longer does.
    pub until_ms: Option<u64>,
    /// Where the previous page ended.
    pub before: Option<Cursor>,
    /// The most records of the page.
    pub limit: u32,
}

impl RecordQuery {
    /// The latest records, whatever they are about.
    pub fn latest(limit: u32) -> Self {
        let (principal, route, verdict, since_ms, until_ms, before) = Default::default();
        Self { principal, route, verdict, since_ms, until_ms, before, limit }
    }

    /// What routes must start with, if `route` ends in `*`.
    pub fn route_prefix(&self) -> Option<&str> {
        self.route.as_deref()?.strip_suffix('*')
    }

    /// Whether the [prefix](Self::route_prefix) ends with a source's name or within it, as in
    /// `shop.*`. A store then need not look at each of that source's routes.
    pub fn takes_whole_sources(&self) -> bool {
        self.route_prefix().is_some_and(|it| !it.strip_suffix('.').unwrap_or(it).contains('.'))
    }

    /// The names of the verdicts that pass.
    pub fn verdicts(&self) -> Vec<&'static str> {
        let all = [Verdict::Allow, Verdict::Ask, Verdict::Deny].into_iter();
        all.filter(|it| self.verdict.is_none_or(|only| only == *it)).map(Verdict::as_str).collect()
    }

    /// The earliest time that passes.
    pub fn start_ms(&self) -> i64 {
        self.since_ms.map_or(0, signed)
    }

    /// The place that records must come before, by `until_ms` and `before` together.
    pub fn end(&self) -> Cursor {
        let until = Cursor::new(self.until_ms.map_or(i64::MAX, signed), i64::MIN);
        self.before.map_or(until, |before| before.min(until))
    }

    /// How many records to fetch for [`Page::new`]: one more shows whether another page follows.
    pub fn rows(&self) -> i64 {
        i64::from(self.limit) + 1
    }
}

fn signed(ms: u64) -> i64 {
    i64::try_from(ms).unwrap_or(i64::MAX)
}

/// Some records, newest first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page<T> {
    /// The records.
    pub items: Vec<T>,
    /// The [`before`](RecordQuery::before) of the next page, if there is one.
    pub next: Option<Cursor>,
}

impl<T> Page<T> {
    /// The page for `query`, from its first [`rows`](RecordQuery::rows) and their places.
    pub fn new(query: &RecordQuery, mut rows: Vec<(Cursor, T)>) -> Self {
        let has_more = rows.len() > query.limit as usize;
        rows.truncate(query.limit as usize);
        let next = rows.last().filter(|_| has_more).map(|(place, _)| *place);
        Self { items: rows.into_iter().map(|(_, item)| item).collect(), next }
    }
}

/// A record's place in a store's order. Its text can stand in a URL as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Cursor {
    /// The record's time.
    pub at_ms: i64,
    /// The store's number for it, which orders the records of one millisecond.
    pub sequence: i64,
}

impl Cursor {
    /// The place of the record with this time and number.
    pub fn new(at_ms: i64, sequence: i64) -> Self {
        Self { at_ms, sequence }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.at_ms, self.sequence)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('.');
        let cursor = parts.and_then(|(at, n)| Some(Self::new(at.parse().ok()?, n.parse().ok()?)));
        cursor.ok_or_else(|| Error::new(ErrorCode::InvalidArguments, "this is no page's cursor"))
    }
}
