//! How an endpoint is paged, as far as its contract tells.

use sr_model::{Effect, Endpoint, Location, ParameterSpec};
use sr_schema::{Answer, Fields, JsonText, Sequel, ValidCall};

use crate::names::{self, Names, fold};
use crate::sequel::Reading;
use crate::slot::Slot;
use crate::{Declared, PagingOptions, envelope};

const FIELDS_SEARCHED: usize = 100;
const OUT_OF_REACH: &str = "the upstream may have more records, and no argument asks for them";

/// The paging arguments of one endpoint.
#[derive(Debug, Default)]
pub struct Scheme {
    pub(crate) cursor: Option<Slot>,
    pub(crate) last_id: Option<Slot>,
    pub(crate) page: Option<Slot>,
    pub(crate) offset: Option<Slot>,
    pub(crate) size: Option<Slot>,
    pub(crate) declared: Declared,
    /// Whether replies declare a next token, so that one without it is the last.
    pub(crate) declares_token: bool,
    is_off: bool,
}

impl Scheme {
    /// Recognises an endpoint's arguments, or takes them from its declaration. No paging
    /// changes an argument that `is_pinned`.
    pub fn new(
        endpoint: &Endpoint,
        options: &PagingOptions,
        is_pinned: impl Fn(&ParameterSpec) -> bool,
    ) -> Self {
        let mut scheme = match options.endpoints.get(&endpoint.name) {
            Some(declared) if *declared != Declared::default() => {
                Self::declared(endpoint, declared)
            }
            None if options.detect => Self::recognised(endpoint),
            _ => return Self { is_off: true, ..Self::default() },
        };
        let Self { cursor, last_id, page, offset, .. } = &mut scheme;
        for slot in [cursor, last_id, page, offset] {
            slot.take_if(|slot| endpoint.parameter(&slot.argument).is_some_and(&is_pinned));
        }
        scheme
    }

    fn declared(endpoint: &Endpoint, declared: &Declared) -> Self {
        let slot = |path: &Option<String>| Slot::named(endpoint, path.as_deref()?);
        Self {
            cursor: slot(&declared.cursor),
            last_id: slot(&declared.after),
            page: slot(&declared.page),
            offset: slot(&declared.offset),
            size: slot(&declared.size),
            declared: declared.clone(),
            ..Self::default()
        }
    }

    fn recognised(endpoint: &Endpoint) -> Self {
        let parameters = endpoint.parameters.iter();
        let usable = parameters.filter(|it| it.location != Location::Path && it.blocked.is_none());
        let slots: Vec<_> = usable.flat_map(|it| Slot::all_of(endpoint, it)).collect();
        let best = |names: Names| {
            let ranked = slots.iter().filter_map(|slot| Some((slot.rank(names)?, slot)));
            ranked.min_by_key(|(rank, _)| *rank).map(|(_, slot)| slot.clone())
        };
        let (page, size) = (best(names::PAGE), best(names::SIZE));
        let beside_size = best(names::OFFSET_BESIDE_SIZE).filter(|it| {
            it.takes_number && page.is_none() && size.as_ref().is_some_and(|s| s != it)
        });
        let offset = best(names::OFFSET).or(beside_size);
        // Some APIs call their token `page` or `offset`.
        let as_text = || page.iter().chain(&offset).find(|it| it.takes_text).cloned();
        let cursor = best(names::CURSOR).or_else(as_text);
        let declares_token = cursor.as_ref().is_some_and(|cursor| {
            let fields = Fields::new(endpoint).list(FIELDS_SEARCHED);
            let mut outside = fields.iter().filter(|field| !field.id.contains("[]"));
            page.is_none()
                && offset.is_none()
                && outside.any(|field| {
                    let name = fold(field.id.rsplit('.').next().unwrap_or_default());
                    envelope::after_next(&name).is_some() || cursor.is_called(&name)
                })
        });
        let last_id = best(names::LAST_ID);
        Self { cursor, last_id, page, offset, size, declares_token, ..Self::default() }
    }

    /// Whether an argument is known to move through the list.
    pub fn is_recognised(&self) -> bool {
        self.positions().next().is_some()
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = &Slot> {
        [&self.cursor, &self.last_id, &self.page, &self.offset].into_iter().flatten()
    }

    pub(crate) fn is_counter(&self, slot: &Slot) -> bool {
        self.page.iter().chain(&self.offset).any(|counter| counter == slot)
    }

    /// Notes in `answer` what follows it. `unselected` is its data before fields were selected,
    /// and `is_withheld` says whether hiding took anything that may have been about paging.
    pub fn read(
        &self,
        call: &ValidCall,
        answer: &mut Answer,
        unselected: Option<&JsonText>,
        is_withheld: impl FnOnce() -> bool,
    ) {
        let is_expected = self.positions().chain(&self.size).next().is_some()
            || self.declared.next.is_some()
            || answer.next.is_some()
            || answer.headers.contains_key("link");
        if self.is_off || !is_expected || !call.files().is_empty() {
            return;
        }
        let mut page = Reading::new(self, call, answer, unselected).page();
        // A guess must not invite the repeat of a call that changes something.
        let is_read = call.endpoint().effect == Effect::ReadOnly;
        let is_settled = matches!(page.sequel, Sequel::Stated(_))
            || page.count.is_some_and(|count| count == 0 || page.remaining == Some(count));
        if is_read && !is_settled && is_withheld() {
            page.sequel = match page.sequel {
                Sequel::Likely(next) | Sequel::Possible(next) => Sequel::Stated(next),
                _ => Sequel::OutOfReach,
            };
        }
        match &page.sequel {
            Sequel::Stated(next) => answer.next_arguments = Some(next.clone()),
            Sequel::Likely(next) if is_read => answer.next_arguments = Some(next.clone()),
            Sequel::OutOfReach if is_read => answer.warnings.push(OUT_OF_REACH.to_owned()),
            _ => {}
        }
        answer.page = Some(Box::new(page));
    }

    /// Whether hiding the field `id` may hide what tells of a next page.
    pub fn depends_on(&self, id: &str) -> bool {
        let name = fold(id.rsplit('.').next().unwrap_or(id));
        let is_declared = self.declared.next.as_ref().is_some_and(|next| next.starts_with(id));
        let is_about_pages =
            envelope::is_pointer(self, &name) || name == "links" || names::CONTAINER.has(&name);
        is_declared || (is_about_pages && !id.contains("[]"))
    }
}
