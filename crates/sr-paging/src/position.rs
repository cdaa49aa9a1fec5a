//! Where a page lies in its list, by page number or offset.

use crate::envelope::Envelope;
use crate::slot::{Slot, number};
use crate::{Arguments, Scheme, names};

pub(crate) struct Position<'a> {
    pub(crate) slot: &'a Slot,
    /// What the slot takes for the next page.
    pub(crate) next: u64,
    /// How many records lie before this page, at least.
    pub(crate) before: u64,
    /// Whether `before` is exact.
    pub(crate) is_exact: bool,
    /// What a count of pages says.
    pub(crate) has_more: Option<bool>,
    /// Whether this is the first page, and the second may be number 1 or number 2.
    pub(crate) is_start_open: bool,
}

impl<'a> Position<'a> {
    /// The page has `count` records, and `size` were asked for.
    pub(crate) fn of(
        scheme: &'a Scheme,
        arguments: &Arguments,
        envelope: &Envelope<'_>,
        count: u64,
        size: Option<u64>,
    ) -> Option<Self> {
        let is_given = |slot: &&Slot| slot.get(arguments).is_some();
        let slots = || scheme.page.iter().chain(&scheme.offset);
        let slot = slots().find(is_given).or_else(|| slots().next())?;
        let given = match slot.get(arguments) {
            Some(value) => Some(number(value)?),
            None => None,
        };
        let is_page = Some(slot) == scheme.page.as_ref();
        // A reply to a call without a position tells where counting starts.
        let is_echo = |name: &str| {
            slot.is_called(name) || (is_page && (name == "number" || names::PAGE.has(name)))
        };
        let echo = given.is_none().then(|| envelope.number(is_echo)).flatten();
        let hints = [echo, slot.described_start, slot.default, slot.minimum];
        let hinted = hints.into_iter().flatten().find(|start| *start <= 1);
        let known = scheme.declared.first.or(given.filter(|it| *it == 0)).or(hinted);
        let first = known.unwrap_or(is_page.into());
        let current = given.unwrap_or(first);
        let steps = current.saturating_sub(first);
        if !is_page {
            let next = current.saturating_add(count);
            let is_in_doubt =
                known.is_none() && steps > 0 && slot.rank(names::OFFSET_MAYBE_FROM_ONE).is_some();
            let (is_exact, is_start_open) = (!is_in_doubt, false);
            return Some(Self {
                slot,
                next,
                before: steps.saturating_sub(u64::from(is_in_doubt)),
                is_exact,
                has_more: None,
                is_start_open,
            });
        }

        // Servers that count from 1 often take 0 too, so only a declaration proves a start at 0.
        let is_sure = scheme.declared.first.is_some() || known == Some(1);
        let passed = if is_sure { steps } else { current.saturating_sub(1) };
        Some(Self {
            slot,
            next: current.saturating_add(1),
            before: passed.saturating_mul(count),
            is_exact: (steps == 0 && given != Some(1))
                || (is_sure && (steps == 0 || size == Some(count))),
            has_more: envelope.number_among(names::TOTAL_PAGES).and_then(|pages| {
                let has_more = passed.saturating_add(1) < pages;
                (has_more == (steps.saturating_add(1) < pages)).then_some(has_more)
            }),
            is_start_open: !is_sure && given.is_none_or(|it| it == 0),
        })
    }
}
