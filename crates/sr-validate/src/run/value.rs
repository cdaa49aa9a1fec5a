//! One schema on one value.

use serde_json::Number;

use super::{FORGIVEN, INVALID, Path, Run, VALID, Verdict};
use crate::json::reader::{Reader, Step, Stop};
use crate::json::text::end_of;
use crate::schema::constants::Constants;
use crate::schema::keyword::names_of;
use crate::schema::node::*;
use crate::violation::must_be;
use crate::{Violation, with_stack, within};

/// The schemas that may be open at once, for each level that a value may nest.
const SCHEMAS_PER_LEVEL: usize = 64;

/// A value that has been read. The reader stands at its end.
#[derive(Clone, Copy)]
pub(super) struct Seen<'p> {
    pub(super) start: usize,
    pub(super) kind: Kinds,
    pub(super) path: &'p Path<'p>,
}

impl<'a> Run<'a> {
    /// Reads the next value. Most are scalars of which only a type is asked.
    #[inline(always)]
    pub(super) fn value(&mut self, node: &'a Node, path: &Path<'_>) -> Step<Verdict> {
        match self.reader.peek() {
            b'"' if node.passes & STRING != 0 => return self.reader.string().map(|_| VALID),
            b'-' | b'0'..=b'9' if node.passes & INTEGER != 0 => {
                let start = self.reader.at;
                if self.reader.number()? || node.passes & FRACTION != 0 {
                    return Ok(VALID);
                }
                self.reader.at = start;
            }
            b't' | b'f' if node.passes & BOOLEAN != 0 => {
                return self.reader.literal().map(|()| VALID);
            }
            b'n' if node.passes & NULL != 0 => return self.reader.literal().map(|()| VALID),
            _ => {}
        }
        self.open(node, path)
    }

    /// [`Run::value`] where speed matters less than the size of the code.
    #[inline(never)]
    pub(super) fn apply(&mut self, node: &'a Node, path: &Path<'_>) -> Step<Verdict> {
        self.value(node, path)
    }

    #[inline(never)]
    fn open(&mut self, node: &'a Node, path: &Path<'_>) -> Step<Verdict> {
        let start = self.reader.at;
        self.open_schemas += 1;
        // The three cases before the last are shortcuts for what `judge` would do.
        let verdict = match (self.reader.peek(), node) {
            _ if self.open_schemas.is_multiple_of(16) => self.judge_deep(node, path),
            (b'{', Node { properties: Some(rules), .. }) if node.passes & OBJECT != 0 => {
                self.object(Some(rules), path)
            }
            (b'[', Node { items: Some(rules), .. }) if node.passes & ARRAY != 0 => {
                self.array(rules, path)
            }
            (b'"', _) if node.unruled & STRING != 0 && self.read_listed(node)? => Ok(VALID),
            _ => self.judge(node, path),
        }?;
        self.open_schemas -= 1;
        self.spend(1 + (self.reader.at - start) / 64)?;
        Ok(verdict)
    }

    /// Reads the next string, if it has no escape and each `enum` and `const` lists it.
    #[inline(always)]
    fn read_listed(&mut self, node: &Node) -> Step<bool> {
        let start = self.reader.at;
        let is_escaped = self.reader.string()?;
        let inside = self.reader.text.get(start + 1..self.reader.at - 1).ok_or(Stop)?;
        let is_listed = !is_escaped && node.constants.iter().all(|it| it.strings.contains(inside));
        if !is_listed {
            self.reader.at = start;
        }
        Ok(is_listed)
    }

    #[cold]
    fn judge_deep(&mut self, node: &'a Node, path: &Path<'_>) -> Step<Verdict> {
        let limit = self.library.map_or(usize::MAX, |library| library.settings.max_depth);
        let levels = self.open_schemas / SCHEMAS_PER_LEVEL;
        self.or_stop(within("a value's nesting in its schema", levels, limit, "max_depth"))?;
        with_stack(|| self.judge(node, path))
    }

    #[inline(never)]
    fn judge(&mut self, node: &'a Node, path: &Path<'_>) -> Step<Verdict> {
        let (start, kind) = (self.reader.at, kind_of(self.reader.peek()));
        if kind == NULL && self.options.forgives_null {
            return self.forgive(node, path);
        }
        if node.admits & kind == 0 {
            if !self.is_trial {
                self.skip(path)?;
            }
            return self.wrong_type(node, path);
        }
        let mut rules = node.rules.as_slice();
        let mut verdict = match (kind, &node.properties, &node.items) {
            (OBJECT, Some(properties), _) => self.object(Some(properties), path)?,
            (ARRAY, _, Some(items)) => self.array(items, path)?,
            _ => match self.delegate(&mut rules, kind, path)? {
                Some(verdict) => verdict,
                None => self.unchecked(kind, path)?,
            },
        };
        if self.is_decided(verdict) {
            return Ok(verdict);
        }
        if kind == NUMBER && node.admits & FRACTION == 0 && !self.is_whole(start)? {
            return self.wrong_type(node, path);
        }
        let seen = Seen { start, kind, path };
        for constants in &node.constants {
            if !self.is_listed(constants, seen)? {
                let violation = || Violation::new(constants.keyword, &*constants.message);
                return self.fail(constants, path, violation);
            }
        }
        for (_, rule) in rules.iter().filter(|(judges, _)| judges & kind != 0) {
            verdict |= self.rule(node, rule, seen, verdict)?;
            if self.is_decided(verdict) {
                break;
            }
        }
        Ok(verdict)
    }

    /// Leaves the reading of a value to the first rule, if that comes down to one schema.
    fn delegate(
        &mut self,
        rules: &mut &'a [(Kinds, Rule)],
        kind: Kinds,
        path: &Path<'_>,
    ) -> Step<Option<Verdict>> {
        let Some(((_, first), others)) = rules.split_first() else { return Ok(None) };
        let verdict = match first {
            Rule::Reference(index) => self.reference(*index, path)?,
            Rule::All(node) => self.apply(node, path)?,
            Rule::AnyOf(choices) | Rule::OneOf(choices) => {
                let mut fitting = choices.iter().filter(|choice| self.may_admit(choice, kind));
                let (Some(only), None) = (fitting.next(), fitting.next()) else { return Ok(None) };
                self.apply(only, path)?
            }
            _ => return Ok(None),
        };
        *rules = others;
        Ok(Some(verdict))
    }

    /// Passes over the next value, and checks its syntax unless that has been done.
    pub(super) fn skip(&mut self, path: &Path<'_>) -> Step<Verdict> {
        let kind = kind_of(self.reader.peek());
        self.unchecked(kind, path)
    }

    #[inline]
    fn unchecked(&mut self, kind: Kinds, path: &Path<'_>) -> Step<Verdict> {
        match kind {
            OBJECT | ARRAY if self.is_reread => {
                self.reader.at = end_of(self.reader.text.as_bytes(), self.reader.at, &mut &[][..]);
            }
            OBJECT => _ = self.object(None, path)?,
            ARRAY => _ = self.each_item(&[], &ANYTHING, path)?,
            STRING => _ = self.reader.string()?,
            NUMBER => _ = self.reader.number()?,
            _ => self.reader.literal()?,
        }
        Ok(VALID)
    }

    /// A trial must know whether the schema accepts `null` of its own accord, as under `if`.
    fn forgive(&mut self, node: &'a Node, path: &Path<'_>) -> Step<Verdict> {
        let (start, mut verdict) = (self.reader.at, VALID);
        if self.is_trial {
            self.options.forgives_null = false;
            verdict = self.apply(node, path)?;
            (self.options.forgives_null, self.reader.at) = (true, start);
        }
        self.reader.literal()?;
        Ok(if verdict & INVALID == 0 { verdict } else { FORGIVEN })
    }

    fn wrong_type(&mut self, node: &Node, path: &Path<'_>) -> Step<Verdict> {
        self.fail(node, path, || match node.admits {
            0 if node.is_for_undeclared => {
                Violation::new("additionalProperties", "is not declared")
            }
            0 => Violation::new("false", "is not allowed"),
            admits => Violation::new("type", must_be(names_of(admits).map(str::to_owned))),
        })
    }

    /// The number that starts at `start` and has just been read.
    pub(super) fn number(&self, start: usize) -> Step<Number> {
        self.reader.since(start).parse().map_err(|_| Stop)
    }

    fn is_whole(&self, start: usize) -> Step<bool> {
        Ok(!self.reader.since(start).contains(['.', 'e', 'E'])
            || self.number(start)?.as_f64().is_some_and(|it| it.fract() == 0.0))
    }

    #[inline]
    fn is_listed(&mut self, constants: &Constants, seen: Seen<'_>) -> Step<bool> {
        let json = self.reader.since(seen.start);
        Ok(match (seen.kind, &constants.compounds) {
            (STRING, _) => constants.strings.contains(&*Reader::new(json, 0).decoded()?),
            (NUMBER, _) => constants.has_number(&self.number(seen.start)?),
            (OBJECT | ARRAY, Some(compounds)) => self.or_stop(compounds.contain(json))?,
            _ => json.bytes().next().is_some_and(|first| constants.literals.contains(&first)),
        })
    }
}
