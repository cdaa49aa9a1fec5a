//! Reads objects and arrays, and checks their members and items on the way.

use std::{hash::BuildHasher, ops::RangeInclusive};

use rustc_hash::FxBuildHasher;
use sr_model::{Error, ErrorCode};

use super::{Path, Run, VALID, Verdict};
use crate::Violation;
use crate::json::reader::{Step, Stop};
use crate::json::{string::string_at, text::SMALLEST_RECORD};
use crate::schema::node::{ANYTHING, Items, Node};
use crate::schema::properties::{Guess, Properties, Property};

impl<'a> Run<'a> {
    pub(super) fn object(
        &mut self,
        rules: Option<&'a Properties>,
        path: &Path<'_>,
    ) -> Step<Verdict> {
        self.enter(path)?;
        let (outer_seen, outer_keys) = (self.seen.len(), self.keys.len());
        let (mut verdict, mut count, mut required) = (VALID, 0, 0);
        // The first 64 named members have their bits here, and the others in `self.seen`.
        let mut seen = 0_u64;
        let mut guess = rules.map(|rules| &rules.first);
        let mut has_more = !self.reader.eat(b'}');
        while has_more {
            if self.reader.peek() != b'"' {
                return Err(Stop);
            }
            let member = path.to(self.reader.at, true);
            let mut schema = None;
            if let Some((index, property)) = self.key(rules.zip(guess))? {
                let word = if index < 64 { &mut seen } else { self.word(outer_seen, index)? };
                let is_new = *word & 1 << (index % 64) == 0;
                *word |= 1 << (index % 64);
                self.may_repeat_keys |= !is_new;
                required += usize::from(is_new && property.is_required);
                (guess, schema) = (Some(&property.next), property.schema.as_ref());
            }
            verdict |= match rules {
                Some(rules) if !rules.matched.is_empty() => self.matched(rules, schema, &member)?,
                _ => {
                    let schema = schema.or_else(|| rules?.others.as_ref());
                    self.value(schema.unwrap_or(&ANYTHING), &member)?
                }
            };
            count += 1;
            has_more = !self.is_decided(verdict) && self.reader.has_more(b'}')?;
        }
        if self.keys.len() > outer_keys + 1 {
            let keys = self.keys.split_at_mut(outer_keys).1;
            keys.sort_unstable();
            self.may_repeat_keys |= keys.windows(2).any(|pair| pair.first() == pair.last());
        }
        if let Some(rules) = rules.filter(|_| !self.is_decided(verdict)) {
            if required < rules.required {
                verdict |= self.missing(rules, seen, outer_seen, path)?;
            }
            verdict |= self.count(
                count,
                &rules.count,
                &["minProperties", "maxProperties", "members"],
                path,
            )?;
        }
        self.seen.truncate(outer_seen);
        self.keys.truncate(outer_keys);
        Ok(verdict)
    }

    /// Reads a key and its colon, and finds it among the named members.
    #[inline(always)]
    fn key(
        &mut self,
        rules: Option<(&'a Properties, &Guess)>,
    ) -> Step<Option<(usize, &'a Property)>> {
        if let Some((rules, index)) = rules.map(|(rules, guess)| (rules, guess.get()))
            && let Some((_, property)) = rules.named.get_index(index)
            && let Some(length) = property.starts(self.reader.rest())
        {
            self.reader.at += length;
            return Ok(Some((index, property)));
        }
        self.unexpected_key(rules)
    }

    fn unexpected_key(
        &mut self,
        rules: Option<(&'a Properties, &Guess)>,
    ) -> Step<Option<(usize, &'a Property)>> {
        let name = self.reader.decoded()?;
        if !self.reader.eat(b':') {
            return Err(Stop);
        }
        if let Some((rules, guess)) = rules
            && let Some((index, _, property)) = rules.named.get_full(&*name)
        {
            guess.set(index);
            return Ok(Some((index, property)));
        }
        if !self.is_reread {
            self.keys.push(FxBuildHasher.hash_one(&*name));
        }
        Ok(None)
    }

    /// The word that holds the bit of named member `index`, which is not among the first 64.
    fn word(&mut self, outer: usize, index: usize) -> Step<&mut u64> {
        let position = outer + index / 64 - 1;
        self.seen.resize(self.seen.len().max(position + 1), 0);
        self.seen.get_mut(position).ok_or(Stop)
    }

    /// A member of an object that has `patternProperties`.
    fn matched(
        &mut self,
        rules: &'a Properties,
        named: Option<&'a Node>,
        member: &Path<'_>,
    ) -> Step<Verdict> {
        let name = string_at(self.reader.text, member.step);
        let (mut schemas, mut verdict) = (Vec::from_iter(named), VALID);
        for (pattern, schema) in &rules.matched {
            match self.matches(pattern, &name)? {
                Some(is_match) => schemas.extend(is_match.then_some(schema)),
                None => {
                    verdict |= self.note_unenforced("patternProperties", member)?;
                    schemas.push(&ANYTHING);
                }
            }
        }
        self.reader.peek();
        let (start, mut schemas) = (self.reader.at, schemas.into_iter());
        let first = schemas.next().or(rules.others.as_ref());
        verdict |= self.apply(first.unwrap_or(&ANYTHING), member)?;
        for schema in schemas {
            if !self.is_decided(verdict) {
                verdict |= self.reread(start, |run| run.apply(schema, member))?;
            }
        }
        Ok(verdict)
    }

    #[cold]
    fn missing(
        &mut self,
        rules: &Properties,
        seen: u64,
        outer: usize,
        path: &Path<'_>,
    ) -> Step<Verdict> {
        let mut verdict = VALID;
        self.spend(rules.named.len() / 8)?;
        for (index, (name, property)) in rules.named.iter().enumerate() {
            let word = if index < 64 { Some(&seen) } else { self.seen.get(outer + index / 64 - 1) };
            let is_seen = word.is_some_and(|word| word & 1 << (index % 64) != 0);
            if property.is_required && !is_seen && !self.is_decided(verdict) {
                verdict |= self.fail(name, path, || Violation::missing(name))?;
            }
        }
        Ok(verdict)
    }

    #[inline(always)]
    pub(super) fn array(&mut self, rules: &'a Items, path: &Path<'_>) -> Step<Verdict> {
        let others = rules.others.as_ref().unwrap_or(&ANYTHING);
        let (verdict, count) = self.each_item(&rules.leading, others, path)?;
        Ok(verdict | self.count(count, &rules.count, &["minItems", "maxItems", "items"], path)?)
    }

    /// Reads an array, and counts its items.
    pub(super) fn each_item(
        &mut self,
        leading: &'a [Node],
        others: &'a Node,
        path: &Path<'_>,
    ) -> Step<(Verdict, usize)> {
        self.enter(path)?;
        let holds_records = !path.in_array && !self.is_reread;
        let (mut verdict, mut count) = (VALID, 0);
        let mut has_more = !self.reader.eat(b']');
        while has_more {
            self.reader.peek();
            let start = self.reader.at;
            verdict |= self.value(leading.get(count).unwrap_or(others), &path.to(count, false))?;
            if holds_records && self.reader.at - start >= SMALLEST_RECORD {
                self.records.push(start..self.reader.at);
            }
            count += 1;
            has_more = !self.is_decided(verdict) && self.reader.has_more(b']')?;
        }
        Ok((verdict, count))
    }

    /// Holds a count to its range. `words` are the keywords of its ends, and what is counted.
    #[inline(always)]
    pub(super) fn count(
        &mut self,
        count: usize,
        range: &RangeInclusive<usize>,
        words: &[&'static str; 3],
        path: &Path<'_>,
    ) -> Step<Verdict> {
        if range.contains(&count) { Ok(VALID) } else { self.miscounted(count, range, words, path) }
    }

    #[cold]
    fn miscounted(
        &mut self,
        count: usize,
        range: &RangeInclusive<usize>,
        &[least, most, things]: &[&'static str; 3],
        path: &Path<'_>,
    ) -> Step<Verdict> {
        if count < *range.start() {
            let message = || format!("must have at least {} {things}", range.start());
            return self.fail(range.start(), path, || Violation::new(least, message()));
        }
        let message = || format!("must have at most {} {things}", range.end());
        self.fail(range.end(), path, || Violation::new(most, message()))
    }

    /// Reads an opening bracket.
    #[inline(always)]
    fn enter(&mut self, path: &Path<'_>) -> Step<()> {
        if path.depth as usize >= self.deepest {
            let message = format!("it nests more than {} levels deep", self.deepest);
            return self.or_stop(Err(Error::new(ErrorCode::InvalidResponse, message)));
        }
        self.reader.at += 1;
        Ok(())
    }
}
