//! One pass over one value.
//!
//! Each value is read once from end to end, which checks its syntax and its schema's own keywords.
//! Where further schemas apply to it, as under `allOf` or `anyOf`, it is read again for each, and
//! what a definition said about it is remembered. So nothing costs exponential time.

mod containers;
pub(crate) mod equality;
mod findings;
mod reference;
mod rules;
mod unevaluated;
mod value;

use std::ops::Range;

use sr_model::{Error, ErrorCode, Result};

use self::{findings::Findings, reference::Memory};
use crate::json::Layout;
use crate::json::reader::{Reader, Step, Stop};
use crate::schema::node::Node;
use crate::schema::{Library, pattern::SLOW_MATCHES};
use crate::{Options, Report};

/// What a schema says about a value: a set of the bits below, which `|` combines.
type Verdict = u8;

const VALID: Verdict = 0;
const INVALID: Verdict = 1;
/// It would be invalid, were `null` not accepted everywhere.
const FORGIVEN: Verdict = 1 << 1;
/// It met a keyword that cannot be evaluated.
const UNSURE: Verdict = 1 << 2;

/// Schemas applied, or 64 bytes read, between two looks at the deadline.
const WORK_BETWEEN_CHECKS: usize = 4096;

pub(crate) struct Run<'a> {
    library: Option<&'a Library>,
    options: Options<'a>,
    reader: Reader<'a>,
    deepest: usize,
    /// Whether only the verdict is wanted. Then reading ends at the first violation, anywhere.
    is_trial: bool,
    /// Whether the value at hand has been read before, and so is known to be well-formed.
    is_reread: bool,
    open_schemas: usize,
    work: usize,
    next_check: usize,
    slow_matches_left: u32,
    /// For the objects that are open: a bit for each named member that was seen,
    seen: Vec<u64>,
    /// and the hash of each other key.
    keys: Vec<u64>,
    may_repeat_keys: bool,
    records: Vec<Range<usize>>,
    memory: Memory,
    found: Findings,
    unenforced: Findings,
    /// How many violations have been written down or copied.
    explained: usize,
    /// Why reading stopped, if the text is not to blame.
    stopped: Option<Error>,
}

/// The way from the whole value to the one at hand.
#[derive(Clone, Copy)]
struct Path<'p> {
    parent: Option<&'p Path<'p>>,
    /// Where the member's key stands in the text, or the item's index.
    step: usize,
    is_member: bool,
    in_array: bool,
    depth: u32,
}

impl<'a> Run<'a> {
    pub(crate) fn read(
        library: Option<&'a Library>,
        root: &'a Node,
        text: &'a str,
        deepest: usize,
        options: &Options<'a>,
    ) -> Result<(Report, Layout)> {
        let mut run = Self {
            library,
            options: *options,
            reader: Reader::new(text, 0),
            deepest,
            is_trial: false,
            is_reread: false,
            open_schemas: 0,
            work: 0,
            next_check: WORK_BETWEEN_CHECKS,
            slow_matches_left: SLOW_MATCHES,
            seen: Vec::new(),
            keys: Vec::new(),
            may_repeat_keys: false,
            records: Vec::new(),
            memory: Memory::default(),
            found: Findings::default(),
            unenforced: Findings::default(),
            explained: 0,
            stopped: None,
        };
        let Ok(verdict) = run.whole(root) else {
            return Err(run.stopped.take().unwrap_or_else(|| malformed(text, run.reader.at)));
        };
        let report = run.report(verdict);
        let Reader { is_untidy, has_oversized, .. } = run.reader;
        let (records, may_repeat_keys) = (run.records, run.may_repeat_keys);
        Ok((report, Layout { records, is_untidy, has_oversized, may_repeat_keys }))
    }

    fn whole(&mut self, root: &'a Node) -> Step<Verdict> {
        let path = Path { parent: None, step: 0, is_member: false, in_array: false, depth: 0 };
        let verdict = if self.options.is_sequence && self.reader.peek() == b'[' {
            self.each_item(&[], root, &path)?.0
        } else {
            self.value(root, &path)?
        };
        self.reader.peek();
        if self.reader.rest().is_empty() { Ok(verdict) } else { Err(Stop) }
    }

    /// Whether a trial has its answer.
    #[inline(always)]
    fn is_decided(&self, verdict: Verdict) -> bool {
        verdict & INVALID != 0 && self.is_trial
    }

    #[inline(always)]
    fn spend(&mut self, work: usize) -> Step<()> {
        self.work += work;
        if self.work < self.next_check {
            return Ok(());
        }
        self.next_check = self.work + WORK_BETWEEN_CHECKS;
        self.or_stop(self.options.deadline.check())
    }

    fn or_stop<T>(&mut self, result: Result<T>) -> Step<T> {
        result.map_err(|error| {
            self.stopped = Some(error);
            Stop
        })
    }
}

impl Path<'_> {
    #[inline(always)]
    fn to(&self, step: usize, is_member: bool) -> Path<'_> {
        let in_array = self.in_array || !is_member;
        Path { parent: Some(self), step, is_member, in_array, depth: self.depth + 1 }
    }
}

/// It quotes nothing, since the text may hold a hidden field.
fn malformed(text: &str, at: usize) -> Error {
    let message = match at {
        _ if at >= text.len() => "it ends in the middle of a value".to_owned(),
        _ => format!("it is malformed near byte {at}"),
    };
    Error::new(ErrorCode::InvalidResponse, message)
}
