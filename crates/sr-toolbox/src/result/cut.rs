//! Results that are too large for a model's context: the first page now, the others on request.

use bytes::Bytes;
use serde::de::IgnoredAny;
use serde_json::json;
use sr_model::{Call, Error, ErrorCode, Fingerprint, Result};
use sr_ports::stores::MAX_KEPT_BYTES_PER_OWNER;
use sr_runtime::{Principal, Route};

use super::pages::{Page, Pages};
use super::{HEADERS, Parts, Reply, START, WARNINGS};
use crate::dispatch::Context;
use crate::input::invalid;
use crate::{Mode, random_token, seconds, short_hash, to_json};

const MOST_FIELDS: usize = 60;
const MOST_COPIED_PAGES: usize = 16;
/// What a page needs besides its data, warnings, headers and field names.
const NOTES_BYTES: usize = 520;

/// The call that a result came from. A cursor carries its marks, so that other arguments or
/// fields beside the cursor are refused and not ignored.
pub(crate) struct Origin {
    pub(crate) route: String,
    /// Short hashes of the arguments and of the fields. One is empty when there are none.
    marks: [String; 2],
}

impl Origin {
    pub(crate) fn of(call: &Call) -> Self {
        let mut arguments: Vec<_> = call.arguments.iter().filter(|(_, v)| !v.is_null()).collect();
        let mut fields: Vec<_> = call.fields.iter().collect();
        arguments.sort_unstable_by_key(|(name, _)| *name);
        fields.sort_unstable();
        Self { route: call.route.clone(), marks: [mark(&arguments), mark(&fields)] }
    }
}

fn mark(items: &[impl serde::Serialize]) -> String {
    if items.is_empty() { String::new() } else { short_hash(&to_json(&items), 6) }
}

/// Keeps the pages after the first. If they cannot be kept the call has still happened, so the
/// first page is returned, and says so.
pub(super) async fn first_page(context: &Context, origin: &Origin, parts: Parts) -> String {
    let Parts { data, warnings, headers, content, paging } = parts;
    let (settings, route) = (&context.toolbox.0.settings, context.view().route(&origin.route).ok());
    let max_bytes = settings.max_result_bytes;
    let fields = route.as_ref().map(|route| field_ids(route, max_bytes / 8)).unwrap_or_default();
    let (has_fields, fields) = (!fields.is_empty(), to_json(&fields));
    let beside =
        NOTES_BYTES + fields.len() + to_json(&warnings).len() + headers.len() + content.len();
    let beside = beside + paging.len();
    let room = max_bytes.saturating_sub(beside).max(max_bytes / 2);
    let pages = crate::sized_work(data.as_str().len(), move || Pages::of(data, room)).await;
    let kept = pages.pages.len().min(MAX_KEPT_BYTES_PER_OWNER / max_bytes);
    let mut cut = Cut {
        pages,
        kept,
        warnings,
        headers,
        content,
        paging,
        fields,
        has_fields,
        mode: settings.mode,
    };

    let keep = async {
        let token = format!("{}-{}", random_token()?, origin.marks.join("-"));
        let owner = context.principal.as_ref().map(Principal::pseudonym).unwrap_or_default();
        let key = key(context, route.as_ref(), &token);
        let (store, lifetime) = (&context.toolbox.0.lasting.results, settings.cursor_seconds);
        store.put_pages(&owner, &key, cut.later_pages(&token), seconds(lifetime)).await?;
        Ok::<_, Error>(token)
    };
    let token = keep.await.unwrap_or_else(|cause| {
        tracing::warn!(%cause, "a cut result was not kept");
        cut.kept = 1;
        String::new()
    });
    let first = cut.pages.pages.first().map(|page| cut.page(1, page, &token).concat());
    first.and_then(|page| String::from_utf8(page).ok()).unwrap_or_default()
}

/// A later page, for the principal who made the call and may still make it.
pub(crate) async fn resume(context: &Context, call: &Call, cursor: &str) -> Result<Reply> {
    let route = context.view().route(&call.route)?;
    if route.decision().is_denial() {
        return Err(route.decision().refusal(route.endpoint()));
    }
    let unknown = || {
        invalid("the cursor is unknown or has expired".to_owned())
            .with_help("give `next_cursor` unchanged, with the route that returned it")
    };
    let (token, pages_read) = cursor.rsplit_once('-').ok_or_else(unknown)?;
    let index = pages_read.parse::<usize>().ok().and_then(|read| read.checked_sub(1));
    let (store, key) = (&context.toolbox.0.lasting.results, key(context, Some(&route), token));
    let page = store.get_page(&key, index.ok_or_else(unknown)?).await.map_err(|cause| {
        tracing::warn!(%cause, "a cut result was not read");
        Error::new(ErrorCode::StorageFailed, "kept results cannot be read at present")
    })?;
    let page = page.and_then(|page| String::from_utf8(page).ok());
    let page = page.filter(|page| serde_json::from_str::<IgnoredAny>(page).is_ok());
    let page = page.ok_or_else(unknown)?;

    let mut marks = Origin::of(call).marks.into_iter().zip(token.split('-').skip(1));
    if marks.any(|(given, first)| !given.is_empty() && given != first) {
        let message = "a cursor continues its own call, so arguments and fields cannot change";
        return Err(invalid(message.to_owned())
            .with_help("leave them out to read on, or leave the cursor out to make a new call"));
    }
    Ok(Reply::from_json(page))
}

struct Cut {
    pages: Pages,
    /// How many of the pages can be read, the first included.
    kept: usize,
    warnings: Vec<String>,
    headers: String,
    content: String,
    paging: String,
    /// A JSON list of ids.
    fields: String,
    has_fields: bool,
    mode: Mode,
}

impl Cut {
    fn later_pages(&self, token: &str) -> Vec<Vec<Bytes>> {
        let later = self.pages.pages.iter().zip(1..).take(self.kept).skip(1);
        let later = later.map(|(page, number)| self.page(number, page, token));
        // A slice holds on to the whole text, and a store counts only the pages that it is given.
        match self.kept == self.pages.pages.len() && self.kept > MOST_COPIED_PAGES {
            true => later.map(Vec::from).collect(),
            false => later.map(|pieces| vec![pieces.concat().into()]).collect(),
        }
    }

    fn page(&self, number: usize, page: &Page, token: &str) -> [Bytes; 3] {
        let (count, fields) = (self.pages.pages.len(), &self.fields);
        let mut note = format!("the result is cut: this is page {number} of {count}");
        note.extend(self.advice(number).flat_map(|more| ["; ", more]));
        // The upstream decides how long these are, so they are not on every page. The last page
        // has the headers too, since they may say that the upstream has more.
        let warnings = self.warnings.iter().filter(|_| number == 1);
        let warnings = to_json(&warnings.chain([&note]).collect::<Vec<_>>());
        let headers = if number == 1 || number == count { &self.headers } else { "{}" };
        let paging = if number == 1 || number == count { self.paging.as_str() } else { "" };
        let content = if number == 1 { self.content.as_str() } else { "" };
        let next = match number < self.kept {
            true => format!(r#","next_cursor":"{token}-{number}""#),
            false => String::new(),
        };
        let end = format!(
            r#"{WARNINGS}{warnings}{HEADERS}{headers}{content}{paging},"cut":{{"page":{number},"pages":{count},"fields":{fields}}}{next}}}"#
        );
        [
            [START.as_bytes(), &page.before].concat().into(),
            self.pages.text.slice(page.slice.clone()),
            [&page.after, end.as_bytes()].concat().into(),
        ]
    }

    fn advice(&self, number: usize) -> impl Iterator<Item = &'static str> {
        let (next, narrow) = match self.mode {
            Mode::Router => (
                "for the next, call `read` with this route and `next_cursor` as `cursor`",
                "for less, select some of `cut.fields` as `fields`",
            ),
            Mode::Direct => (
                "for the next, give this tool `next_cursor` as `_cursor`",
                "for less, select some of `cut.fields` as `_fields`",
            ),
        };
        let is_lost = number >= self.kept && number < self.pages.pages.len();
        let advice = [
            (self.pages.splits_record, "a record larger than a page continues on the next"),
            (self.pages.is_text, "`data` is a piece of the result's JSON text"),
            (number < self.kept, next),
            (is_lost, "the other pages could not be kept"),
            (self.has_fields, narrow),
        ];
        advice.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence))
    }
}

fn field_ids(route: &Route, mut room: usize) -> Vec<String> {
    let ids = route.fields().list(MOST_FIELDS).into_iter().map(|field| field.id);
    ids.take_while(|id| room.checked_sub(id.len() + 3).map(|left| room = left).is_some()).collect()
}

/// Covers the principal's claims and the hidden fields, since they decided what the result holds.
fn key(context: &Context, route: Option<&Route>, token: &str) -> String {
    let name = route.map(|route| route.endpoint().route());
    let hidden: Vec<_> = route.into_iter().flat_map(Route::hidden).collect();
    Fingerprint::of("page", &json!([context.principal, name, hidden, token])).to_string()
}
