//! A list of rules, indexed so that a call looks only at those that can concern it.

use std::collections::HashMap;

use sr_model::Result;

use crate::audience::Audience;
use crate::globs::GlobIndex;
use crate::{AccessRule, Globs, Principal, Rule, Verdict};

/// Rules by route and by subject.
#[derive(Debug)]
pub(crate) struct Table<R> {
    pub(crate) rules: Vec<R>,
    pub(crate) globs: GlobIndex,
    by_subject: HashMap<String, Vec<usize>>,
}

/// The positions of the rules that match one route, ascending.
#[derive(Debug, Default)]
pub(crate) struct Matches {
    general: Vec<usize>,
    /// Those that name subjects.
    personal: Vec<usize>,
    /// Of those, the ones that also hold back a caller without a principal.
    restricting: Vec<usize>,
}

/// What both kinds of rule have.
pub(crate) trait Scoped {
    fn routes(&self) -> &Globs;
    fn audience(&self) -> &Audience;
    /// Whether it can only grant, which it never does to a caller without a principal.
    fn only_grants(&self) -> bool;
}

impl<R: Scoped> Table<R> {
    pub(crate) fn new(rules: Vec<R>) -> Result<Self> {
        let mut by_subject: HashMap<_, Vec<_>> = HashMap::new();
        for (position, rule) in rules.iter().enumerate() {
            for subject in rule.audience().subjects.iter().flatten() {
                by_subject.entry(subject.clone()).or_default().push(position);
            }
        }
        Ok(Self { globs: GlobIndex::new(rules.iter().map(R::routes))?, rules, by_subject })
    }

    /// The rules that match `route` and that `keep` accepts.
    pub(crate) fn matches(&self, route: &str, mut keep: impl FnMut(usize, &R) -> bool) -> Matches {
        let mut matches = Matches::default();
        for (position, rule) in
            self.at(self.globs.owners(route)).filter(|&(at, rule)| keep(at, rule))
        {
            match rule.audience().subjects {
                Some(_) => {
                    matches.personal.push(position);
                    matches.restricting.extend((!rule.only_grants()).then_some(position));
                }
                None => matches.general.push(position),
            }
        }
        matches
    }

    /// The matching rules, less those that name only other subjects than the principal's.
    pub(crate) fn concerning<'a>(
        &'a self,
        matches: &'a Matches,
        principal: Option<&Principal>,
    ) -> impl Iterator<Item = (usize, &'a R)> + use<'a, R> {
        let named = match principal {
            Some(who) => self.by_subject.get(who.subject()),
            None => Some(&matches.restricting),
        };
        let personal =
            named.into_iter().flatten().filter(|rule| matches.personal.binary_search(rule).is_ok());
        self.at(matches.general.iter().chain(personal).copied())
    }

    pub(crate) fn at(
        &self,
        positions: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, &R)> {
        positions.into_iter().filter_map(|position| Some((position, self.rules.get(position)?)))
    }
}

impl<R> Default for Table<R> {
    fn default() -> Self {
        Self { rules: Vec::new(), globs: GlobIndex::default(), by_subject: HashMap::new() }
    }
}

impl Scoped for Rule {
    fn routes(&self) -> &Globs {
        &self.routes
    }

    fn audience(&self) -> &Audience {
        &self.criteria.audience
    }

    fn only_grants(&self) -> bool {
        self.verdict == Verdict::Allow
    }
}

impl Scoped for AccessRule {
    fn routes(&self) -> &Globs {
        &self.routes
    }

    fn audience(&self) -> &Audience {
        &self.audience
    }

    fn only_grants(&self) -> bool {
        false
    }
}
