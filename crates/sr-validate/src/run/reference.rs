//! References, and what keeps reading a value again from costing exponential time.

use rustc_hash::FxHashMap;
use sr_model::{Error, ErrorCode};

use super::{Findings, Path, Run, Verdict};
use crate::json::reader::{Step, Stop};
use crate::schema::node::{Kinds, Node, Rule};

/// Less work than this is done again rather than remembered.
const WORTH_REMEMBERING: usize = 64;
/// How many verdicts may be remembered at once, besides one for each [`BYTES_PER_VERDICT`].
const MOST_VERDICTS: usize = 50_000;
const BYTES_PER_VERDICT: usize = 64;

/// What definitions have said about the parts of the value that is being read again.
#[derive(Default)]
pub(super) struct Memory {
    /// By definition, position in the text, and whether it was a trial.
    known: FxHashMap<(usize, usize, bool), Known>,
    /// The work that `known` stands for.
    saved: usize,
    /// The definitions that are being applied, with their positions, innermost last.
    open: Vec<(usize, usize)>,
}

#[derive(Clone)]
struct Known {
    verdict: Verdict,
    end: usize,
    found: Option<Box<Findings>>,
}

impl<'a> Run<'a> {
    /// Goes back to `start` for `work`, and then returns to where the reader stood.
    pub(super) fn reread<T>(
        &mut self,
        start: usize,
        work: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        let end = std::mem::replace(&mut self.reader.at, start);
        let was_reread = std::mem::replace(&mut self.is_reread, true);
        let result = work(self)?;
        (self.reader.at, self.is_reread) = (end, was_reread);
        if !was_reread && !self.memory.known.is_empty() {
            self.memory.known = FxHashMap::default();
        }
        Ok(result)
    }

    /// Only the verdict of `node` on the value at `start`, which has been read.
    pub(super) fn trial(&mut self, node: &'a Node, start: usize, path: &Path<'_>) -> Step<Verdict> {
        let was_trial = std::mem::replace(&mut self.is_trial, true);
        let verdict = self.reread(start, |run| run.apply(node, path))?;
        self.is_trial = was_trial;
        Ok(verdict)
    }

    pub(super) fn definition(&mut self, index: usize) -> Step<&'a Node> {
        let library = self.library.ok_or(Stop)?;
        Ok(&self.or_stop(library.pieces.get(index).ok_or(Stop)?.compiled(library))?.root)
    }

    /// Reads the next value under the definition at `index`.
    pub(super) fn reference(&mut self, index: usize, path: &Path<'_>) -> Step<Verdict> {
        let start = self.reader.at;
        let here = self.memory.open.iter().rev().take_while(|(_, at)| *at == start);
        let mut here = here.inspect(|_| self.work += 1);
        // A definition that comes back to itself on one value asks nothing more of it.
        if here.any(|(open, _)| *open == index) {
            return self.skip(path);
        }
        let node = self.definition(index)?;
        self.memory.open.push((index, start));
        let verdict = if self.is_reread {
            self.remembered(index, node, path)
        } else {
            self.apply(node, path)
        };
        self.memory.open.pop();
        verdict
    }

    fn remembered(&mut self, index: usize, node: &'a Node, path: &Path<'_>) -> Step<Verdict> {
        let key = (index, self.reader.at, self.is_trial);
        if let Some(Known { verdict, end, found }) = self.memory.known.get(&key).cloned() {
            self.reader.at = end;
            found.iter().for_each(|found| self.absorb(found));
            return Ok(verdict);
        }
        let unsaved = self.work - self.memory.saved;
        let (verdict, found) = self.apart(|run| run.apply(node, path))?;
        self.absorb(&found);
        let cost = self.work - self.memory.saved - unsaved;
        if cost >= WORTH_REMEMBERING {
            self.memory.saved += cost;
            let found = (!found.is_empty()).then(|| Box::new(found));
            self.memory.known.insert(key, Known { verdict, end: self.reader.at, found });
            if self.memory.known.len() > MOST_VERDICTS + self.reader.text.len() / BYTES_PER_VERDICT
            {
                let message = "the value meets too many alternatives of its schema";
                return self.or_stop(Err(Error::new(ErrorCode::LimitExceeded, message)));
            }
        }
        Ok(verdict)
    }

    /// False only if `node` refuses every value of this kind. It looks a few references ahead.
    pub(super) fn may_admit(&self, node: &'a Node, kind: Kinds) -> bool {
        const LOOKED_AHEAD: usize = 4;
        let next = |node: &&'a Node| match (&node.rules.first()?.1, self.library?) {
            (Rule::Reference(index), library) => {
                Some(&library.pieces.get(*index)?.compiled(library).ok()?.root)
            }
            (Rule::All(part), _) => Some(part),
            _ => None,
        };
        std::iter::successors(Some(node), next).take(LOOKED_AHEAD).all(|it| it.admits & kind != 0)
    }
}
