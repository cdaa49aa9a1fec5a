//! What follows one reply. What it states comes first, and counting is the last resort.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use sr_schema::{Answer, Data, JsonPart, JsonText, NextPage, Page, Sequel, ValidCall};

use crate::envelope::{self, Envelope, Fact};
use crate::position::Position;
use crate::slot::{Slot, number};
use crate::{Arguments, Scheme, link, names};

/// The sizes that servers cap pages at are multiples of this.
const ROUND: u64 = 5;

pub(crate) struct Reading<'a> {
    scheme: &'a Scheme,
    call: &'a ValidCall,
    answer: &'a Answer,
    envelope: Envelope<'a>,
    count: Option<u64>,
    last: Option<JsonPart<'a>>,
    /// The size that was asked for.
    size: Option<u64>,
    position: Option<Position<'a>>,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(
        scheme: &'a Scheme,
        call: &'a ValidCall,
        answer: &'a Answer,
        unselected: Option<&'a JsonText>,
    ) -> Self {
        let data = match &answer.data {
            Data::Json(text) => Some(unselected.unwrap_or(text)),
            _ => None,
        };
        let envelope = Envelope::of(data, &answer.headers, scheme.declared.records.as_deref());
        let items = envelope.records.as_ref().and_then(|(_, list)| list.items());
        let counted = items.map(|items| items.fold((0, None), |(n, _), item| (n + 1, Some(item))));
        let (count, last) = counted.unzip();
        let size = scheme.size.as_ref().and_then(|slot| {
            slot.get(call.arguments()).and_then(number).or(slot.default).filter(|size| *size > 0)
        });
        let position =
            count.and_then(|count| Position::of(scheme, call.arguments(), &envelope, count, size));
        Self { scheme, call, answer, envelope, count, last: last.flatten(), size, position }
    }

    pub(crate) fn page(&self) -> Page {
        let (mut page, records) = (Page::default(), self.envelope.records.as_ref());
        let is_placed = self.position.as_ref().is_none_or(|it| it.is_exact || it.before == 0);
        (page.count, page.remaining) = (self.count, self.remaining().filter(|_| is_placed));
        page.sequel = self.stated().unwrap_or_else(|| self.counted(&mut page));
        page.reports_failure = self.envelope.reports_failure;
        page.records_at = records.map(|(path, _)| path.clone()).unwrap_or_default();
        let (mut hasher, first) =
            (DefaultHasher::new(), records.and_then(|it| it.1.items()?.next()));
        (self.count, first.map(JsonPart::as_str), self.last.map(JsonPart::as_str))
            .hash(&mut hasher);
        page.identity = hasher.finish();
        let is_pointer = |fact: &&Fact| {
            self.points_on(fact).is_some() || envelope::is_pointer(self.scheme, &fact.name)
        };
        let in_body = self.envelope.facts.iter().filter(|fact| !fact.path.is_empty());
        page.pointers = in_body.filter(is_pointer).map(|fact| fact.path.clone()).collect();
        page
    }

    /// What the reply says itself, if that settles it.
    fn stated(&self) -> Option<Sequel> {
        // A protocol knows which list is meant, and in which direction it is read.
        match &self.answer.next {
            Some(NextPage::Arguments(changed)) => {
                let open =
                    changed.clone().into_iter().filter(|(it, _)| !self.call.pinned().contains(it));
                return Some(Sequel::Stated(self.given().into_iter().chain(open).collect()));
            }
            Some(NextPage::End) => return Some(Sequel::End),
            Some(NextPage::OutOfReach) => return Some(Sequel::OutOfReach),
            _ if self.envelope.has_more() == Some(false) => return Some(Sequel::End),
            _ => {}
        }
        let by_url = |url| link::arguments(url, self.scheme, self.call, &self.given());
        self.urls().find_map(by_url).or_else(|| self.by_token()).map(Sequel::Stated)
    }

    fn counted(&self, page: &mut Page) -> Sequel {
        let by_total = self.remaining().zip(self.count).map(|(left, count)| left > count);
        let is_exact = self.position.as_ref().is_none_or(|it| it.is_exact);
        let by_pages = self.position.as_ref().and_then(|it| it.has_more);
        let is_said = self.envelope.has_more() == Some(true) || self.urls().next().is_some();
        let falls_short = by_total == Some(true) && is_exact;
        if !is_said && (self.count == Some(0) || (self.says_end() && !falls_short)) {
            return Sequel::End;
        }
        // A `total` that equals a full page may be that page's own.
        let is_own_total = self.count == self.size && self.total() == self.count;
        let by_total = by_total.filter(|more| if *more { is_exact } else { !is_own_total });
        let has_more = is_said.then_some(true).or(by_pages).or(by_total);
        if has_more == Some(false) {
            return Sequel::End;
        }
        let is_token_unused = self.envelope.facts.iter().any(|fact| {
            self.points_on(fact).is_some() && fact.value.is_string() && !is_nothing(&fact.value)
        });
        let Some(next) = self.by_counting(has_more.is_some(), page) else {
            return if has_more.is_some() || is_token_unused {
                Sequel::OutOfReach
            } else {
                Sequel::Unknown
            };
        };
        let count = self.count.unwrap_or_default();
        match has_more {
            Some(_) => Sequel::Stated(next),
            None if self.size.is_none_or(|size| count >= size) || count.is_multiple_of(ROUND) => {
                Sequel::Likely(next)
            }
            None => Sequel::Possible(next),
        }
    }

    fn by_counting(&self, has_more: bool, page: &mut Page) -> Option<Arguments> {
        let (scheme, last) = (self.scheme, self.last?);
        // A counter does not continue a list that a token or an id has moved through.
        let is_moved = |it: &Slot| {
            !scheme.is_counter(it) && !it.is_called("after") && self.current(it).is_some()
        };
        if let Some(position) = self.position.as_ref().filter(|_| !scheme.positions().any(is_moved))
        {
            let at = |number: u64| self.with(position.slot, number.into());
            page.second_pages = position.is_start_open.then(|| [at(1), at(2)]);
            return Some(at(position.next));
        }
        let cursor = scheme.cursor.as_ref().filter(|it| it.rank(names::CURSOR_OR_ID).is_some());
        let slot = scheme.last_id.as_ref().or(cursor.filter(|_| has_more))?;
        let key = scheme.declared.id.as_deref().unwrap_or("id");
        let (_, id) = last.members()?.find(|(name, _)| name.as_str().trim_matches('"') == key)?;
        let id = id.to_value().ok().filter(|id| id.is_string() || id.is_number())?;
        Some(self.with(slot, id))
    }

    fn by_token(&self) -> Option<Arguments> {
        let (scheme, facts) = (self.scheme, &self.envelope.facts);
        let is_usable = |fact: &&Fact| {
            !is_nothing(&fact.value)
                && !fact.value.is_boolean()
                && !fact.value.as_str().is_some_and(link::is_url)
                && !names::BACKWARDS.has(&fact.parent)
        };
        let named = facts.iter().filter(is_usable).filter_map(|fact| {
            let (rest, is_number) = (self.points_on(fact)?, number(&fact.value).is_some());
            let slots = match rest {
                _ if !is_number => [&scheme.cursor, &scheme.last_id, &None],
                "page" | "pagenumber" => [&scheme.page, &scheme.cursor, &None],
                "offset" | "start" | "startat" | "pagestart" => {
                    [&scheme.offset, &scheme.cursor, &None]
                }
                "" => [&scheme.cursor, &scheme.page, &scheme.offset],
                _ => [&scheme.cursor, &scheme.last_id, &None],
            };
            Some((slots.into_iter().flatten().next()?, fact))
        });
        let unnamed = facts.iter().filter(is_usable).filter_map(|fact| {
            let cursor = scheme.cursor.as_ref().filter(|_| self.count != Some(0))?;
            // Where a page number or offset may be a token, a number is an echo.
            let is_counter = scheme.is_counter(cursor);
            let is_token = cursor.is_called(&fact.name) || names::TOKEN.has(&fact.name);
            (is_token && !(is_counter && number(&fact.value).is_some())).then_some((cursor, fact))
        });
        let mut nexts =
            named.chain(unnamed).map(|(slot, fact)| (slot, self.with(slot, fact.value.clone())));
        nexts.find(|(slot, next)| slot.get(next) != self.current(slot)).map(|(_, next)| next)
    }

    fn urls(&self) -> impl Iterator<Item = &str> {
        let own = match &self.answer.next {
            Some(NextPage::Url(url)) => Some(url.as_str()),
            _ => None,
        };
        let pointers = self.envelope.facts.iter().filter(|fact| self.points_on(fact).is_some());
        let in_body = pointers.filter_map(|fact| fact.value.as_str()).filter(|it| link::is_url(it));
        own.into_iter().chain(self.linked("next")).chain(in_body)
    }

    /// Whether the place for a next page is there, and empty.
    fn says_end(&self) -> bool {
        let cursor = self.scheme.cursor.as_ref();
        let mut pointers = self.envelope.facts.iter().filter(|fact| {
            self.points_on(fact).is_some()
                || (self.position.is_none() && cursor.is_some_and(|it| it.is_called(&fact.name)))
        });
        let is_declared = self.scheme.declares_token || self.scheme.declared.next.is_some();
        let has_links = ["prev", "first", "last"].iter().any(|it| self.linked(it).is_some());
        let is_known = is_declared || has_links || pointers.clone().next().is_some();
        is_known && pointers.all(|fact| is_nothing(&fact.value))
    }

    /// How many records there are from this page on, at most.
    fn remaining(&self) -> Option<u64> {
        let is_first = || self.scheme.positions().all(|slot| self.current(slot).is_none());
        let is_counted = |position: &&Position<'_>| self.current(position.slot).is_some();
        let before = self.position.as_ref().filter(is_counted).map(|it| it.before);
        Some(self.total()?.saturating_sub(before.or_else(|| is_first().then_some(0))?))
    }

    fn total(&self) -> Option<u64> {
        self.envelope.total(self.count?)
    }

    /// If `fact` points to the next page, what follows `next` in its name.
    fn points_on<'f>(&self, fact: &'f Fact) -> Option<&'f str> {
        match &self.scheme.declared.next {
            Some(path) => (fact.path == *path).then_some(""),
            None => fact.after_next(),
        }
    }

    fn linked(&self, relation: &str) -> Option<&'a str> {
        link::related(self.answer.headers.get("link")?, relation)
    }

    fn current(&self, slot: &Slot) -> Option<&'a Value> {
        slot.get(self.call.arguments())
    }

    /// The caller's arguments, with one position in the place of any other.
    fn with(&self, slot: &Slot, value: Value) -> Arguments {
        let mut next = self.given();
        let is_optional = |it: &&Slot| {
            self.call.endpoint().parameter(&it.argument).is_some_and(|it| !it.required)
        };
        let others = self.scheme.positions().filter(|other| *other != slot).filter(is_optional);
        // Beside a counter, a cursor such as `after` may be the caller's own filter.
        let is_counter = self.scheme.is_counter(slot);
        others.filter(|_| !is_counter).for_each(|other| other.remove(&mut next));
        slot.set(&mut next, value);
        next
    }

    fn given(&self) -> Arguments {
        let open = self.call.arguments().iter().filter(|(it, _)| !self.call.pinned().contains(it));
        open.map(|(name, value)| (name.clone(), value.clone())).collect()
    }
}

/// The ways in which APIs write that there is no next page.
fn is_nothing(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_none_or(|it| it <= 0.0),
        Value::String(text) => text.is_empty(),
        Value::Bool(flag) => !flag,
        _ => true,
    }
}
