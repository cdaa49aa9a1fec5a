//! Converts the numbers of amended fields.

use std::borrow::Cow;

use serde_json::{Number, Value};
use sr_model::{Error, ErrorCode, Normalization, Result};
use sr_validate::{Deadline, Editor, JsonText, Visit};

use crate::Selection;
use crate::id::{Relation, relate};

/// Converts the amended fields that are returned. Selecting only moves them afterwards.
pub(crate) fn apply(
    selection: &Selection,
    text: JsonText,
    deadline: &Deadline,
) -> Result<JsonText> {
    let amended = selection.endpoint().fields.iter();
    let converted = amended.filter_map(|(id, field)| Some((id.as_str(), field.normalize?)));
    let returned: Vec<_> = converted.filter(|(id, _)| selection.touches(id)).collect();
    if returned.is_empty() { Ok(text) } else { text.edit(&mut Conversions(returned), deadline) }
}

struct Conversions<'a>(Vec<(&'a str, Normalization)>);

impl Editor for Conversions<'_> {
    fn member(&mut self, keys: &[Cow<'_, str>]) -> Visit {
        let leads_on = |id| matches!(relate(keys, id), Relation::Above | Relation::Same);
        if self.0.iter().any(|(id, _)| leads_on(id)) { Visit::Enter } else { Visit::Keep }
    }

    fn scalar(&mut self, keys: &[Cow<'_, str>], json: &str) -> Result<Option<Value>> {
        let found = self.0.iter().find(|(id, _)| relate(keys, id) == Relation::Same);
        let Some((&(id, conversion), number)) = found.zip(json.parse().ok()) else {
            return Ok(None);
        };
        let converted = convert(&number, conversion).ok_or_else(|| {
            let message = format!("`{id}` is too large for a JSON number once it is normalised");
            Error::new(ErrorCode::InvalidResponse, message)
        })?;
        Ok(Some(converted.into()))
    }
}

/// `None` if the number leaves the range of JSON.
fn convert(number: &Number, conversion: Normalization) -> Option<Number> {
    let converted = number.as_f64()? * conversion.scale + conversion.offset;
    let stays_whole = !number.is_f64() && (converted as i64) as f64 == converted;
    if stays_whole { Some((converted as i64).into()) } else { Number::from_f64(converted) }
}
