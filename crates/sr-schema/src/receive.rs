//! From a reply to its answer: read and validate, hide, convert, select.

use serde_json::{Value, json, value::RawValue};
use sr_model::{Error, ErrorCode, Result, text::shorten};
use sr_validate::{Deadline, Engine, JsonText, Options, Parsed, Piece, Report, Violation};

use crate::output::{self, Declared, Region};
use crate::removal::Remover;
use crate::reply::{not_json, reading_warnings, utf8};
use crate::{Answer, Blob, Body, Data, NextPage, Reply, ResponseMode, Selection, normalize};

const WITHHELD_PARTS: &str = "parts of this unstructured result are withheld";

/// One reply on its way to one caller.
pub(crate) struct Receiver<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) selection: &'a Selection,
    pub(crate) mode: ResponseMode,
    pub(crate) deadline: &'a Deadline,
    /// The output that describes the reply, if it has a schema.
    pub(crate) schema: Option<(Declared, &'a Piece)>,
    pub(crate) warnings: Vec<String>,
    /// The data before fields were selected, if any were.
    pub(crate) unselected: Option<JsonText>,
}

impl Receiver<'_> {
    pub(crate) fn receive(mut self, reply: Reply) -> Result<(Answer, Option<JsonText>)> {
        let Reply { body, status, media_type, mut headers, mut warnings, mut content, mut next } =
            reply;
        let hidden = self.selection.hidden();
        if !hidden.is_empty() {
            // None of these has a known shape, so each may hold a hidden field anywhere.
            let tells = |text: &str| hidden.scrub(&mut text.into());
            headers.retain(|name, value| !tells(name) && !tells(value));
            for warning in warnings.iter_mut().filter(|warning| tells(warning)) {
                "a warning about this result is withheld".clone_into(warning);
            }
            content.clear();
            next.take_if(|next| match next {
                NextPage::Url(url) => tells(url),
                NextPage::Arguments(arguments) => hidden.scrub(&mut json!(arguments)),
                NextPage::End | NextPage::OutOfReach => false,
            });
        }
        self.warnings = warnings;
        let data = match body {
            Body::Json(bytes) => self.json(utf8(bytes)?)?,
            Body::Value(value) => self.json(JsonText::from(&{ value }).into_string())?,
            Body::Text(text) => {
                self.check_kind(status, media_type.as_deref())?;
                self.opaque(text.into())
            }
            Body::Blob(blob) => {
                self.check_kind(status, media_type.as_deref())?;
                self.blob(blob)
            }
            Body::Opaque(Value::Null) => self.nothing(status),
            Body::Opaque(value) => self.opaque(value),
        };
        let (warnings, next_arguments, paging, page) = (self.warnings, None, None, None);
        let answer = Answer {
            data,
            warnings,
            headers,
            content,
            next,
            media_type,
            next_arguments,
            paging,
            page,
        };
        Ok((answer, self.unselected))
    }

    fn json(&mut self, mut text: String) -> Result<Data> {
        let (selection, is_lenient) = (self.selection, self.mode == ResponseMode::Warn);
        let mut remover = Remover::new(selection, is_lenient);
        let region = |violation: &Violation| Region::of(violation, selection, &remover);
        let (parsed, report) = match self.read(&mut text, &region, false) {
            Err(error) if error.code() != ErrorCode::InvalidResponse => return Err(error),
            Err(error) if !is_lenient => return Err(not_json(error)),
            Err(error) => match as_list(&text) {
                Some(mut list) => self.read(&mut list, &region, true).map_err(not_json)?,
                None => return self.bare_text(text, error),
            },
            Ok(read) => read,
        };
        self.warnings.extend(reading_warnings(&parsed));
        let mut text = parsed.text;
        self.warnings.extend(output::judge(report, &region, self.mode)?);
        if is_lenient && !text.as_str().starts_with(['{', '[', 'n']) && self.is_structured() {
            return Err(output::wrong_kind("a single value"));
        }
        if self.schema.is_none() && selection.hidden().scrub_text(&mut text)? {
            self.warnings.push(WITHHELD_PARTS.to_owned());
        }
        if !selection.hidden().is_empty() {
            text = text.edit(&mut remover, self.deadline)?;
        }
        let text = normalize::apply(selection, text, self.deadline)?;
        Ok(Data::Json(match selection.shape() {
            Some(shape) => self.unselected.insert(text).select(shape, self.deadline)?,
            None => text,
        }))
    }

    fn read(
        &self,
        text: &mut String,
        region: &dyn Fn(&Violation) -> Region,
        is_list_of_replies: bool,
    ) -> Result<(Parsed, Result<Report>)> {
        let Some((declared, piece)) = self.schema else {
            return Ok((Parsed::read(text, self.deadline)?, Ok(Report::default())));
        };
        let group = |violation: &Violation| region(violation) as usize;
        let mut options = Options::new(self.deadline);
        options.group = &group;
        options.forgives_null = self.mode == ResponseMode::Warn;
        options.is_sequence =
            is_list_of_replies && declared.excludes(self.selection.endpoint(), &["array"]);
        self.engine.read(piece, text, &options)
    }

    /// Text that calls itself JSON is a string, unless it is broken JSON or a page.
    fn bare_text(&mut self, text: String, why: Error) -> Result<Data> {
        let is_a_string = self.schema.is_some_and(|(declared, _)| {
            declared.excludes(self.selection.endpoint(), &["object", "array"])
        });
        if !is_a_string && text.trim_start().starts_with(['{', '[']) {
            return Err(not_json(why));
        }
        if self.is_structured() {
            return Err(output::wrong_kind("text"));
        }
        if !self.selection.hidden().is_empty() {
            let message =
                "the reply is withheld: it is not JSON, so hidden fields cannot be removed";
            return Err(Error::new(ErrorCode::InvalidResponse, message));
        }
        Ok(self.opaque(text.into()))
    }

    /// Refuses text or bytes where a structure is declared. Under their own media type, such as
    /// XML or CSV, they may be that structure; a web page never is.
    fn check_kind(&self, status: Option<u16>, media_type: Option<&str>) -> Result<()> {
        let is_declared = match media_type {
            None => status.is_none(),
            Some("text/html") => false,
            Some(_) => self.schema.is_some_and(|(declared, _)| declared.covers_media_type),
        };
        if is_declared || !self.is_structured() {
            return Ok(());
        }
        Err(output::wrong_kind(&shorten(media_type.unwrap_or("of no stated type"), 80)))
    }

    fn is_structured(&self) -> bool {
        self.schema.is_some_and(|(declared, _)| declared.is_structured(self.selection.endpoint()))
    }

    fn nothing(&mut self, status: Option<u16>) -> Data {
        let is_head = self.selection.endpoint().http.as_ref().is_some_and(|it| it.method == "HEAD");
        if status == Some(200) && !is_head && self.is_structured() {
            self.warnings.push("the reply is empty, although a result is declared".to_owned());
        }
        Data::Opaque(Value::Null)
    }

    fn opaque(&mut self, mut value: Value) -> Data {
        if self.selection.hidden().scrub(&mut value) {
            self.warnings.push(WITHHELD_PARTS.to_owned());
        }
        self.note_whole();
        match value {
            Value::String(text) => Data::Text(text),
            other => Data::Opaque(other),
        }
    }

    /// Bytes that are text after all are treated as text is, if they name a hidden field.
    fn blob(&mut self, blob: Blob) -> Data {
        let hidden = self.selection.hidden();
        let is_text = || {
            blob.media_type.starts_with("text/")
                || !blob.bytes.contains(&0)
                || str::from_utf8(&blob.bytes).is_ok()
        };
        if !hidden.is_empty() && is_text() {
            let mut text = String::from_utf8_lossy(&blob.bytes).into();
            if hidden.scrub(&mut text) {
                self.warnings.push(WITHHELD_PARTS.to_owned());
                return self.opaque(text);
            }
        }
        self.note_whole();
        Data::Blob(blob)
    }

    fn note_whole(&mut self) {
        if self.selection.shape().is_some() {
            self.warnings.push("this result has no fields, so all of it is returned".to_owned());
        }
    }
}

/// Several JSON values, one after the other, as an array.
fn as_list(text: &str) -> Option<String> {
    let (mut list, mut count) = (String::with_capacity(text.len() + 2), 0);
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        list.extend([if count == 0 { "[" } else { "," }, value.ok()?.get()]);
        count += 1;
    }
    (count > 1).then(|| list + "]")
}
