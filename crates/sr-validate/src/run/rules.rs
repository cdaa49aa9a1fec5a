//! The keywords that are checked once a value has been read.

use sr_model::text::shorten;

use super::{FORGIVEN, INVALID, Path, Run, UNSURE, VALID, Verdict, equality, value::Seen};
use crate::json::reader::Step;
use crate::json::{string::string_at, text::children};
use crate::schema::node::{Node, Rule};
use crate::schema::number::{compare, is_multiple};
use crate::schema::pattern::Pattern;
use crate::{Token, Violation};

const LONGEST_QUOTED_PATTERN: usize = 200;
/// A longer string that is invalid anyway is not matched against a pattern.
const SHORT_STRING: usize = 1024;

impl<'a> Run<'a> {
    /// Applies a rule of `node`, whose other keywords have given the verdict `so_far`.
    pub(super) fn rule(
        &mut self,
        node: &'a Node,
        rule: &'a Rule,
        seen: Seen<'_>,
        so_far: Verdict,
    ) -> Step<Verdict> {
        let (Seen { start, path, .. }, text) = (seen, self.reader.text);
        let json = self.reader.since(start);
        self.spend(1 + json.len() / 64)?;
        let require = |run: &mut Self, holds: bool, violation: &dyn Fn() -> Violation| {
            if holds { Ok(VALID) } else { run.fail(rule, path, violation) }
        };
        match rule {
            Rule::Reference(index) => self.reread(start, |run| run.reference(*index, path)),
            Rule::All(part) => self.reread(start, |run| run.apply(part, path)),
            Rule::AnyOf(choices) => self.reread(start, |run| run.choose(choices, false, seen)),
            Rule::OneOf(choices) => self.reread(start, |run| run.choose(choices, true, seen)),
            Rule::Not(refused) => {
                let verdict = self.trial(refused, start, path)?;
                let violation = || Violation::new("not", "matches a schema that it must not match");
                let is_unsure = verdict & (INVALID | UNSURE) == UNSURE;
                Ok(require(self, verdict != VALID, &violation)?
                    | if is_unsure { UNSURE } else { VALID })
            }
            Rule::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let verdict = self.trial(condition, start, path)?;
                let branch = if holds(verdict) { then } else { otherwise };
                Ok(self.reread(start, |run| run.apply(branch, path))? | verdict & UNSURE)
            }
            Rule::Bound(bound, limit) => {
                let holds = bound.admits(compare(&self.number(start)?, limit));
                require(self, holds, &|| bound.violation(limit))
            }
            Rule::MultipleOf(step) => {
                let holds = is_multiple(&self.number(start)?, step);
                let message = || format!("must be a multiple of {step}");
                require(self, holds, &|| Violation::new("multipleOf", message()))
            }
            Rule::Length(range) => {
                let length = string_at(text, start).chars().count();
                self.count(length, range, &["minLength", "maxLength", "characters"], path)
            }
            Rule::Pattern(_) if so_far & INVALID != 0 && json.len() > SHORT_STRING => Ok(VALID),
            Rule::Pattern(pattern) => match self.matches(pattern, &string_at(text, start))? {
                None => self.note_unenforced("pattern", path),
                Some(holds) => require(self, holds, &|| {
                    let pattern = shorten(pattern.source(), LONGEST_QUOTED_PATTERN);
                    Violation::new("pattern", format!("must match {pattern}"))
                }),
            },
            Rule::Contains(wanted, range) => {
                let (mut count, mut doubts) = (0, VALID);
                for (index, item) in children(text, start).enumerate() {
                    let verdict = self.trial(wanted, item, &path.to(index, false))?;
                    (count, doubts) =
                        (count + usize::from(holds(verdict)), doubts | verdict & UNSURE);
                }
                if count == 0 && *range.start() == 1 {
                    return self.fail(rule, path, || {
                        Violation::new("contains", "must have a matching item")
                    });
                }
                Ok(doubts
                    | self.count(
                        count,
                        range,
                        &["minContains", "maxContains", "matching items"],
                        path,
                    )?)
            }
            Rule::UniqueItems => {
                let holds = self.or_stop(equality::are_unique(json))?;
                require(self, holds, &|| Violation::new("uniqueItems", "must not repeat an item"))
            }
            Rule::PropertyNames(names) => {
                children(text, start).step_by(2).try_fold(VALID, |all, key| {
                    let member = path.to(key, true);
                    let verdict = self.trial(names, key, &member)?;
                    let violation =
                        || Violation::new("propertyNames", "has a name that is not allowed");
                    Ok(all
                        | if verdict & INVALID == 0 {
                            verdict
                        } else {
                            self.fail(rule, &member, violation)?
                        })
                })
            }
            Rule::DependentRequired(name, needed) if has_member(text, start, name) => {
                needed.iter().try_fold(VALID, |all, name| {
                    self.spend(json.len() / 64)?;
                    let violation = || {
                        Violation::new(
                            "dependentRequired",
                            "is missing, and another member needs it",
                        )
                        .under(&[Token::Key(name.clone())])
                    };
                    let is_there = has_member(text, start, name);
                    Ok(all | if is_there { VALID } else { self.fail(name, path, violation)? })
                })
            }
            Rule::DependentSchema(name, schema) if has_member(text, start, name) => {
                self.reread(start, |run| run.apply(schema, path))
            }
            Rule::DependentRequired(..) | Rule::DependentSchema(..) => Ok(VALID),
            Rule::Unevaluated(rest) => self.reread(start, |run| run.unevaluated(node, rest, seen)),
            Rule::Unenforced(keyword) => self.note_unenforced(keyword, path),
        }
    }

    /// `anyOf`, or `oneOf` if `only_one`.
    fn choose(&mut self, choices: &'a Vec<Node>, only_one: bool, seen: Seen<'_>) -> Step<Verdict> {
        let (mut matched, mut doubts) = (None, VALID);
        for choice in choices {
            let verdict = self.trial(choice, seen.start, seen.path)?;
            match (verdict, matched) {
                _ if verdict & INVALID != 0 => {}
                (VALID, _) if !only_one => return Ok(VALID),
                // An alternative that matches only by default is no second match.
                (VALID, Some(VALID)) => {
                    let violation = || Violation::new("oneOf", "matches more than one alternative");
                    return self.fail(choices, seen.path, violation);
                }
                _ => {
                    doubts |= verdict & UNSURE;
                    matched =
                        Some(matched.map_or(verdict, |earlier: Verdict| earlier.min(verdict)));
                }
            }
        }
        match matched {
            Some(verdict) => Ok(verdict | doubts),
            None => self.explain_choices(choices, seen),
        }
    }

    pub(super) fn matches(&mut self, pattern: &Pattern, text: &str) -> Step<Option<bool>> {
        self.spend(1 + text.len() / 8)?;
        let matches = pattern.matches(text, &mut self.slow_matches_left, self.options.deadline);
        self.or_stop(matches)
    }

    pub(super) fn note_unenforced(&mut self, keyword: &str, path: &Path<'_>) -> Step<Verdict> {
        let message = || format!("has a `{keyword}` that cannot be evaluated");
        std::mem::swap(&mut self.found, &mut self.unenforced);
        self.note(keyword, path, &|| Violation::new("unenforced_keyword", message()));
        std::mem::swap(&mut self.found, &mut self.unenforced);
        self.spend(1).map(|()| UNSURE)
    }
}

/// Whether a condition is met. A `null` that is only forgiven does not meet one.
pub(super) fn holds(verdict: Verdict) -> bool {
    verdict & (INVALID | FORGIVEN) == 0
}

pub(super) fn has_member(text: &str, object: usize, name: &str) -> bool {
    children(text, object).step_by(2).any(|key| string_at(text, key) == name)
}
