//! Results that are too large for a model's context: the first page now, the others on request.

use futures::future::try_join_all;
use serde::de::IgnoredAny;
use serde_json::json;
use sr_model::{Error, ErrorCode, Fingerprint, Result};
use sr_ports::stores::ResultStore;
use sr_runtime::{Output, Route, View};

use crate::pages::Pages;
use crate::reply::{Reply, to_json};
use crate::{GatewaySettings, Mode, random_token};

const MOST_FIELDS: usize = 60;
/// What a page needs besides its data, warnings, headers and field names.
const NOTES_BYTES: usize = 500;

/// Keeps every page after the first. If they cannot be kept the call has still happened, so the
/// first page is returned, and says so.
pub(crate) async fn first_page(
    store: &dyn ResultStore,
    settings: &GatewaySettings,
    view: &View,
    route: &str,
    output: Output,
) -> Reply {
    let max_bytes = settings.max_result_bytes;
    let fields =
        view.route(route).map(|route| field_ids(&route, max_bytes / 8)).unwrap_or_default();
    let beside = NOTES_BYTES + to_json(&(&fields, &output.warnings, &output.headers)).len();
    let pages = Pages::of(&output.data, max_bytes.saturating_sub(beside).max(max_bytes / 2));
    let cut = Cut { pages, fields, output, mode: settings.mode };

    let keep = async {
        let token = random_token()?;
        let put = async |index| {
            let page = cut.page(index, Some(&token)).into_bytes();
            let key = key(view, route, &cursor(&token, index));
            store.put(&key, page, settings.cursor_seconds.duration()).await
        };
        try_join_all((1..cut.pages.texts.len()).map(put)).await?;
        Ok::<_, Error>(token)
    };
    let token = keep.await.inspect_err(|cause| tracing::warn!(%cause, "a cut result was not kept"));
    Reply::from_json(cut.page(0, token.ok().as_deref()))
}

/// A later page, for the principal who made the call and may still make it.
pub(crate) async fn resume(
    store: &dyn ResultStore,
    view: &View,
    route: &str,
    cursor: &str,
) -> Result<Reply> {
    let visible = view.route(route)?;
    if visible.decision().is_denial() {
        return Err(visible.decision().refusal(visible.endpoint()));
    }
    let page = store.get(&key(view, route, cursor)).await.map_err(|cause| {
        tracing::warn!(%cause, "a cut result was not read");
        Error::new(ErrorCode::StorageFailed, "kept results cannot be read at present")
    })?;
    let page = page.and_then(|page| String::from_utf8(page).ok());
    let page = page.filter(|page| serde_json::from_str::<IgnoredAny>(page).is_ok());
    page.map(Reply::from_json).ok_or_else(|| {
        Error::new(ErrorCode::InvalidArguments, "the cursor is unknown or has expired")
            .with_help("give `next_cursor` unchanged, with the route that returned it")
    })
}

struct Cut {
    pages: Pages,
    fields: Vec<String>,
    output: Output,
    mode: Mode,
}

impl Cut {
    fn page(&self, index: usize, token: Option<&str>) -> String {
        let (number, count) = (index + 1, self.pages.texts.len());
        let next = token.filter(|_| number < count).map(|token| cursor(token, number));
        let mut note = format!("the result is cut: this is page {number} of {count}");
        note.extend(self.advice(next.is_some(), token.is_some()).flat_map(|more| ["; ", more]));
        // The upstream decides how long these are, so they are not repeated.
        let is_first = index == 0;
        let warnings = self.output.warnings.iter().filter(|_| is_first);
        let warnings: Vec<_> = warnings.chain([&note]).collect();
        let headers = if is_first { to_json(&self.output.headers) } else { "{}".to_owned() };
        let cut = json!({"page": number, "pages": count, "fields": self.fields});
        let next = next.map(|next| format!(r#","next_cursor":"{next}""#)).unwrap_or_default();
        let data = self.pages.texts.get(index).map_or("null", String::as_str);
        let warnings = to_json(&warnings);
        format!(
            r#"{{"ok":true,"data":{data},"warnings":{warnings},"headers":{headers},"cut":{cut}{next}}}"#
        )
    }

    fn advice(&self, has_next: bool, is_kept: bool) -> impl Iterator<Item = &'static str> {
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
        let advice = [
            (self.pages.splits_record, "a record larger than a page continues on the next"),
            (self.pages.is_text, "`data` is a piece of the result's JSON text"),
            (has_next, next),
            (!is_kept, "the other pages could not be kept"),
            (!self.fields.is_empty(), narrow),
        ];
        advice.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence))
    }
}

fn field_ids(route: &Route, mut room: usize) -> Vec<String> {
    let ids = route.fields().list(MOST_FIELDS).into_iter().map(|field| field.id);
    ids.take_while(|id| room.checked_sub(id.len() + 3).map(|left| room = left).is_some()).collect()
}

fn cursor(token: &str, index: usize) -> String {
    format!("{token}-{index}")
}

/// Covers the principal's claims and the hidden fields, since they decided what the result holds.
fn key(view: &View, route: &str, cursor: &str) -> String {
    let visible = view.route(route).ok();
    let hidden: Vec<_> = visible.iter().flat_map(Route::hidden).collect();
    Fingerprint::of("page", &json!([view.principal(), route, hidden, cursor])).to_string()
}
