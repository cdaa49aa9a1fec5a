//! Writes violations down, within bounds. No message quotes the value that was judged.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::{ptr, rc::Rc, sync::LazyLock};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::{INVALID, Path, Run, Verdict, value::Seen};
use crate::json::{reader::Step, string::string_at};
use crate::schema::node::Node;
use crate::violation::{MOST_KEPT, must_be};
use crate::{Report, Token, Violation};

/// The violations that one run may write down, those of alternatives that it discards included.
const MOST_EXPLAINED: usize = 200_000;
/// A longer key is shortened, since many violations may lie below it.
const LONGEST_KEY: usize = 1024;

/// Nobody can choose two inputs that this gives one hash.
pub(super) static SECRET_HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// The first violation of each kind. A kind is a keyword and the keys that lead to it.
#[derive(Clone, Default)]
pub(super) struct Findings {
    /// With its group.
    kinds: IndexMap<u64, (usize, Rc<Violation>), FxBuildHasher>,
    in_group: [usize; 4],
    /// Repeats included.
    total: usize,
}

impl Findings {
    pub(super) fn is_empty(&self) -> bool {
        self.total == 0
    }

    fn add(&mut self, kind: u64, (group, violation): (usize, Rc<Violation>)) {
        let count = self.in_group.get_mut(group.min(3)).filter(|count| **count < MOST_KEPT);
        if let Some(count) = count.filter(|_| !self.kinds.contains_key(&kind)) {
            *count += 1;
            self.kinds.insert(kind, (group, violation));
        }
    }

    fn violations(&self) -> impl Iterator<Item = &Violation> {
        self.kinds.values().map(|(_, violation)| &**violation)
    }
}

impl<'a> Run<'a> {
    /// Finds the value at `path` invalid. `keyword` is a part of the schema, known by its address.
    #[inline]
    pub(super) fn fail<K>(
        &mut self,
        keyword: &K,
        path: &Path<'_>,
        violation: impl Fn() -> Violation,
    ) -> Step<Verdict> {
        if !self.is_trial {
            self.note((ptr::from_ref(keyword).addr(), size_of::<K>()), path, &violation);
            self.spend(path.depth as usize)?;
        }
        Ok(INVALID)
    }

    #[cold]
    pub(super) fn note(
        &mut self,
        keyword: impl Hash,
        path: &Path<'_>,
        violation: &dyn Fn() -> Violation,
    ) {
        self.found.total += 1;
        if self.explained > MOST_EXPLAINED && !self.found.kinds.is_empty() {
            return;
        }
        let text = self.reader.text;
        let steps =
            || std::iter::successors(Some(path), |path| path.parent).filter(|path| path.depth > 0);
        let mut hasher = SECRET_HASHER.build_hasher();
        keyword.hash(&mut hasher);
        for key in steps().filter(|it| it.is_member).map(|it| string_at(text, it.step)) {
            self.work += key.len() / 64;
            key.hash(&mut hasher);
        }
        let kind = hasher.finish();
        if self.found.kinds.contains_key(&kind) {
            return;
        }
        let token = |path: &Path<'_>| {
            if !path.is_member {
                return Token::Index(path.step);
            }
            let key = string_at(text, path.step);
            Token::Key(key.split_at(key.floor_char_boundary(LONGEST_KEY)).0.to_owned())
        };
        let mut tokens: Vec<_> = steps().map(token).collect();
        tokens.reverse();
        let violation = violation().under(&tokens);
        self.explained += 1 + tokens.len() / 8;
        self.found.add(kind, ((self.options.group)(&violation), violation.into()));
    }

    /// Runs `work`, and gives its violations instead of keeping them.
    pub(super) fn apart(
        &mut self,
        work: impl FnOnce(&mut Self) -> Step<Verdict>,
    ) -> Step<(Verdict, Findings)> {
        if self.is_trial {
            return Ok((work(self)?, Findings::default()));
        }
        let outer = std::mem::take(&mut self.found);
        let verdict = work(self)?;
        Ok((verdict, std::mem::replace(&mut self.found, outer)))
    }

    pub(super) fn absorb(&mut self, part: &Findings) {
        self.found.total = self.found.total.saturating_add(part.total).min(usize::MAX / 2);
        self.work += part.kinds.len();
        part.kinds.iter().for_each(|(kind, found)| self.found.add(*kind, found.clone()));
    }

    /// No alternative matches. Keeps the violations of the one that the value most likely meant.
    pub(super) fn explain_choices(&mut self, choices: &'a [Node], seen: Seen<'_>) -> Step<Verdict> {
        if self.is_trial || self.explained > MOST_EXPLAINED {
            return Ok(INVALID);
        }
        let mut all = Vec::new();
        for choice in choices {
            let explain =
                |run: &mut Self| run.reread(seen.start, |run| run.apply(choice, seen.path));
            all.push(self.apart(explain)?.1);
        }
        // A wrong type, or a wrong tag in a member, shows that another alternative was meant.
        let depth = seen.path.depth as usize;
        let rules_out = |violation: &Violation| match violation.keyword {
            "type" => violation.path.len() == depth,
            "const" | "enum" => violation.path.len() <= depth + 1,
            _ => false,
        };
        all.sort_by_cached_key(|found| {
            let at_top = found.violations().any(|it| rules_out(it) && it.path.len() == depth);
            (at_top, found.violations().any(rules_out), found.total)
        });
        let mut best = all.first().cloned().unwrap_or_default();
        if let Some((_, tag)) = best.kinds.values_mut().find(|(_, it)| rules_out(it)) {
            let others = all.iter().flat_map(Findings::violations);
            let wanted: IndexSet<_> = others
                .filter(|it| rules_out(it) && it.path == tag.path)
                .flat_map(|it| it.message.trim_start_matches("must be ").split(" or "))
                .collect();
            Rc::make_mut(tag).message = must_be(wanted.into_iter().map(str::to_owned));
        }
        self.absorb(&best);
        Ok(INVALID)
    }

    pub(super) fn report(&self, verdict: Verdict) -> Report {
        let mut violations: Vec<_> = self.found.violations().cloned().collect();
        if verdict & INVALID != 0 && (violations.is_empty() || self.explained > MOST_EXPLAINED) {
            violations.insert(0, Violation::new("schema", "is invalid in too many places to list"));
        }

        Report { violations, unenforced: self.unenforced.violations().cloned().collect() }
    }
}
