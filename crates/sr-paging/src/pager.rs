//! Fetching all pages: which call is next, when to stop, and what the whole is.

use sr_model::{Call, Result};
use sr_schema::{Answer, Data, JsonText, Page, Paging, Sequel};

use crate::envelope::Envelope;
use crate::join::Joiner;
use crate::names::{self, fold};
use crate::{Arguments, PagingOptions};

const UNRECOGNISED: &str = "no paging was recognised, so the result may be incomplete";

/// Gathers the pages of one call. Make each call that it asks for, and give it the result.
#[derive(Debug)]
pub struct Pager {
    call: Call,
    max_pages: usize,
    max_bytes: usize,
    /// The first page, with the warnings of all and the headers of the last.
    whole: Answer,
    texts: Vec<JsonText>,
    pages: Vec<Page>,
    asked: Vec<Arguments>,
    next: Option<Arguments>,
    /// What to ask for if the next page turns out to be the first again.
    instead: Option<Arguments>,
    /// Why it stopped early.
    reason: Option<String>,
    lacks_records: bool,
}

impl Pager {
    /// Starts from the answer to `call`. `has_options` says whether the endpoint has optional
    /// arguments, any of which might be for paging.
    pub fn new(call: Call, mut first: Answer, options: &PagingOptions, has_options: bool) -> Self {
        // A position in the path is required, and is not followed.
        let is_position = |name: &String| {
            [names::PAGE, names::OFFSET, names::CURSOR].iter().any(|kind| kind.has(&fold(name)))
        };
        let has_options = has_options || call.arguments.keys().any(is_position);
        let page = first.page.take().map_or_else(|| unpaged(&first, has_options), |page| *page);
        let text = take_text(&mut first);
        let mut pager = Self {
            asked: vec![call.arguments.clone()],
            call,
            max_pages: options.max_pages,
            max_bytes: options.max_bytes,
            whole: first,
            texts: Vec::from_iter(text),
            pages: Vec::new(),
            next: None,
            instead: None,
            reason: None,
            lacks_records: false,
        };
        pager.advance(page);
        pager
    }

    /// The call for the next page, until there is none or a bound is reached.
    pub fn next_call(&self) -> Option<Call> {
        let arguments = self.next.clone().filter(|_| self.reason.is_none())?;
        let mut call = self.call.clone();
        call.arguments = arguments;
        Some(call)
    }

    /// Takes the result of [`Pager::next_call`]. A failure ends the paging, and becomes its reason.
    pub fn take(&mut self, result: Result<Answer>) {
        let number = self.pages.len() + 1;
        let mut answer = match result {
            Ok(answer) => answer,
            Err(error) => {
                return self.stop(format!("page {number} failed with {}: {error}", error.code()));
            }
        };
        let page = answer.page.take().map(|page| *page).unwrap_or_default();
        let has_records =
            page.count > Some(0) && self.pages.iter().any(|it| it.records_at == page.records_at);
        if page.reports_failure && !has_records {
            return self.stop(format!("page {number} has an error in the place of its records"));
        }
        let is_repeated =
            page.count > Some(0) && self.pages.iter().any(|it| it.identity == page.identity);
        match self.instead.take() {
            Some(instead) if is_repeated => return self.next = Some(instead),
            None if is_repeated => {
                self.next = None;
                return self.doubt("the upstream repeated a page, so the result may be incomplete");
            }
            _ => {}
        }
        let is_empty = matches!(&answer.data, Data::Opaque(value) if value.is_null());
        let text = take_text(&mut answer);
        let opening = |text: &JsonText| text.as_str().bytes().next().filter(|it| *it != b'n');
        let is_alike = |text: &JsonText| {
            opening(text).is_none_or(|it| Some(it) == self.texts.first().and_then(opening))
        };
        if !is_empty && !text.as_ref().is_some_and(is_alike) {
            return self.stop(format!("page {number} has another shape than the first"));
        }
        if self.texts.iter().chain(&text).map(|it| it.as_str().len()).sum::<usize>()
            > self.max_bytes
        {
            return self.stop(format!("the pages exceed `paging.max_bytes` ({})", self.max_bytes));
        }
        self.texts.extend(text);
        self.asked.extend(self.next.take());
        answer.warnings.retain(|warning| !self.whole.warnings.contains(warning));
        self.whole.warnings.append(&mut answer.warnings);
        self.whole.content.append(&mut answer.content);
        (self.whole.headers, self.whole.next) = (answer.headers, answer.next);
        self.advance(page);
    }

    /// How many records it has, and how many the upstream said there are.
    pub fn progress(&self) -> (u64, Option<u64>) {
        let records = self.pages.iter().filter_map(|page| page.count).sum();
        (records, self.pages.first().and_then(|page| page.remaining))
    }

    /// The joined pages, with `paging`, and with `next_arguments` if it can be continued.
    ///
    /// # Errors
    /// `limit_exceeded` for data that nests too deeply.
    pub fn finish(mut self) -> Result<Answer> {
        let pointers: Vec<_> = self.pages.iter().flat_map(|it| it.pointers.clone()).collect();
        let with_records = self.pages.iter().find(|page| page.count > Some(0));
        let records_at = with_records.map_or("", |page| &page.records_at);
        if self.texts.len() > 1 {
            self.whole.data =
                Data::Json(Joiner { records_at, pointers: &pointers }.join(&self.texts)?);
        } else if let Some(only) = self.texts.pop() {
            self.whole.data = Data::Json(only);
        }
        let mut paging = Paging::default();
        (paging.pages, paging.complete) = (self.pages.len(), self.reason.is_none());
        (paging.reason, paging.lacks_records) = (self.reason, self.lacks_records);
        (self.whole.paging, self.whole.next_arguments) = (Some(paging), self.next);
        Ok(self.whole)
    }

    /// Decides what follows `page`, which has just been added.
    fn advance(&mut self, mut page: Page) {
        let (sequel, second_pages) = (page.sequel.clone(), page.second_pages.take());
        let before = self.pages.last();
        // An upstream that announced each page so far has ended when it announces none.
        let has_fallen_silent = before.is_some_and(|it| matches!(it.sequel, Sequel::Stated(_)));
        let has_shrunk = before.is_some_and(|it| page.count < it.count);
        let has_no_list = before.is_some() && page.count.is_none();
        self.pages.push(page);
        let (records, total) = self.progress();
        let is_short = total.is_some_and(|total| records < total);
        let has_ended = !is_short && (has_fallen_silent || has_shrunk);
        match sequel {
            Sequel::Stated(next) => self.next = Some(next),
            Sequel::Likely(next) | Sequel::Possible(next) if !has_ended => self.next = Some(next),
            Sequel::OutOfReach => self.stop("the next page cannot be asked for"),
            _ if is_short => {
                let total = total.unwrap_or_default();
                self.stop(format!("the upstream counted {total} records and gave {records}"));
            }
            Sequel::Unknown if !has_fallen_silent && !has_no_list => self.doubt(UNRECOGNISED),
            _ => {}
        }
        let Some(next) = &self.next else { return };
        if self.asked.contains(next) {
            self.next = None;
            self.doubt("the upstream led back to an earlier page, so the result may be incomplete");
        } else if self.texts.is_empty() {
            self.stop("only pages of JSON can be joined");
        } else if self.pages.len() >= self.max_pages {
            self.stop(format!("there are more pages than `paging.max_pages` ({})", self.max_pages));
        } else if let Some([if_from_zero, if_from_one]) = second_pages {
            (self.next, self.instead) = (Some(if_from_zero), Some(if_from_one));
        }
    }

    /// Ends with records missing.
    fn stop(&mut self, reason: impl Into<String>) {
        (self.reason, self.lacks_records) = (Some(reason.into()), true);
    }

    /// Ends without knowing whether there are more.
    fn doubt(&mut self, reason: &str) {
        self.reason = Some(reason.to_owned());
    }
}

/// The reply of an endpoint that has no paging argument.
fn unpaged(answer: &Answer, has_options: bool) -> Page {
    let data = match &answer.data {
        Data::Json(text) => Some(text),
        _ => None,
    };
    let envelope = Envelope::of(data, &answer.headers, None);
    let count = envelope.records.as_ref().and_then(|(_, list)| list.items()).map(Iterator::count);
    let has_pointer = envelope.facts.iter().any(|fact| {
        let is_text = fact.value.as_str().is_some_and(|it| !it.is_empty());
        fact.after_next().is_some() && (is_text || fact.value.as_u64() > Some(0))
    });
    let has_pages = count.is_some() && envelope.number_among(names::TOTAL_PAGES) > Some(1);
    let may_go_on = has_options || has_pointer || has_pages;
    let is_whole =
        !envelope.has_more().unwrap_or(may_go_on) && !answer.headers.contains_key("link");
    let mut page = Page::default();
    page.count = count.map(|count| count as u64);
    page.remaining = page.count.and_then(|count| envelope.total(count));
    page.sequel = if is_whole { Sequel::End } else { Sequel::Unknown };
    page
}

fn take_text(answer: &mut Answer) -> Option<JsonText> {
    match std::mem::replace(&mut answer.data, Data::Opaque(Default::default())) {
        Data::Json(text) => Some(text),
        other => {
            answer.data = other;
            None
        }
    }
}
