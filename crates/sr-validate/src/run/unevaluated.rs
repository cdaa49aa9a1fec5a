//! `unevaluatedProperties` and `unevaluatedItems`.

use std::ptr;

use rustc_hash::FxHashSet;

use super::rules::{has_member, holds};
use super::{INVALID, Path, Run, VALID, Verdict, value::Seen};
use crate::json::reader::Step;
use crate::json::{string::string_at, text::children};
use crate::schema::node::{Node, OBJECT, Rule};

impl<'a> Run<'a> {
    /// Applies `rest` to each part of a value that neither `node` nor a schema that holds beside it
    /// has a keyword for.
    pub(super) fn unevaluated(
        &mut self,
        node: &'a Node,
        rest: &'a Node,
        seen: Seen<'_>,
    ) -> Step<Verdict> {
        let applied = self.applied(node, seen)?;
        let closes =
            |(kinds, rule): &(_, Rule)| *kinds == seen.kind && matches!(rule, Rule::Unevaluated(_));
        if applied.iter().skip(1).any(|inner| inner.rules.iter().any(closes)) {
            return Ok(VALID);
        }
        let (mut parts, mut verdict) = (children(self.reader.text, seen.start).enumerate(), VALID);
        while let Some((index, mut start)) = parts.next().filter(|_| !self.is_decided(verdict)) {
            let is_member = seen.kind == OBJECT;
            let path = seen.path.to(if is_member { start } else { index }, is_member);
            if is_member {
                start = parts.next().map_or(start, |(_, value)| value);
            }
            self.spend(applied.len())?;
            if !self.is_evaluated(&applied, start, &path)? {
                verdict |= self.reread(start, |run| run.apply(rest, &path))?;
            }
        }
        Ok(verdict)
    }

    /// `node`, then the schemas inside it that apply to the same value and hold for it.
    fn applied(&mut self, node: &'a Node, seen: Seen<'_>) -> Step<Vec<&'a Node>> {
        let Seen { start, path, .. } = seen;
        let (mut applied, mut pending, mut known) = (Vec::new(), vec![node], FxHashSet::default());
        while let Some(next) = pending.pop() {
            if !known.insert(ptr::from_ref(next)) {
                continue;
            }
            applied.push(next);
            for (_, rule) in next.rules.iter().filter(|(judges, _)| judges & seen.kind != 0) {
                match rule {
                    Rule::Reference(index) => pending.push(self.definition(*index)?),
                    Rule::All(part) => pending.push(part),
                    Rule::AnyOf(choices) | Rule::OneOf(choices) => {
                        for choice in choices {
                            let is_valid = self.trial(choice, start, path)? & INVALID == 0;
                            pending.extend(is_valid.then_some(choice));
                        }
                    }
                    Rule::Conditional(parts) => match &**parts {
                        [condition, then, _] if holds(self.trial(condition, start, path)?) => {
                            pending.extend([condition, then]);
                        }
                        [_, _, otherwise] => pending.push(otherwise),
                    },
                    Rule::DependentSchema(name, schema) => {
                        pending.extend(has_member(self.reader.text, start, name).then_some(schema));
                    }
                    _ => {}
                }
            }
        }
        Ok(applied)
    }

    fn is_evaluated(&mut self, applied: &[&'a Node], start: usize, path: &Path<'_>) -> Step<bool> {
        if path.is_member {
            let name = string_at(self.reader.text, path.step);
            for rules in applied.iter().filter_map(|node| node.properties.as_ref()) {
                let is_named = rules.named.get(&*name).is_some_and(|it| it.schema.is_some());
                if is_named || rules.others.is_some() {
                    return Ok(true);
                }
                for (pattern, _) in &rules.matched {
                    if self.matches(pattern, &name)? != Some(false) {
                        return Ok(true);
                    }
                }
            }
            return Ok(false);
        }
        for node in applied {
            if node
                .items
                .as_ref()
                .is_some_and(|it| it.others.is_some() || path.step < it.leading.len())
            {
                return Ok(true);
            }
            for (_, rule) in &node.rules {
                if let Rule::Contains(wanted, _) = rule
                    && holds(self.trial(wanted, start, path)?)
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
