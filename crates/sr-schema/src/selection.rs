//! What a caller gets back from a result.

use indexmap::IndexMap;
use serde_json::{Map, Number, Value};
use sr_model::{Endpoint, Error, ErrorCode, Normalization, RawOutput, Result};

use crate::{
    Fields, Hidden,
    id::{self, Segment},
    violation::Violation,
};

const MOST_FIELDS: usize = 1024;

/// Checked field ids, and the fields to hide, for one endpoint.
#[derive(Clone, Debug)]
pub struct Selection {
    endpoint: Endpoint,
    hidden: Hidden,
    ids: Vec<String>,
    /// The members of each returned record, by their key there.
    picks: IndexMap<String, Pick>,
}

/// One member of a returned record.
#[derive(Clone, Debug, Default)]
struct Pick {
    /// The way to it through the upstream's record.
    keys: Vec<String>,
    shape: Shape,
    /// Whether another pick needs a part of it, so that it cannot be moved out.
    is_shared: bool,
}

/// The parts of a value that are kept.
#[derive(Clone, Debug, Default)]
struct Shape {
    is_whole: bool,
    members: IndexMap<String, Shape>,
    items: Option<Box<Shape>>,
}

impl Selection {
    /// Selects the fields `ids`, or everything if there are none.
    ///
    /// An id that is undeclared or hidden is the same `unknown_field` error.
    pub fn new(endpoint: &Endpoint, ids: &[String], hidden: &Hidden) -> Result<Self> {
        if ids.len() > MOST_FIELDS {
            let message = format!("at most {MOST_FIELDS} fields can be selected");
            return Err(
                Error::new(ErrorCode::InvalidArguments, message).with_help("select their parents")
            );
        }
        let fields = Fields::new(endpoint).hiding(hidden);
        let mut picks = IndexMap::<String, Pick>::new();
        for id in ids {
            let path = fields.path(id)?;
            // A field through an array keeps its nesting; any other is returned flat.
            let (head, tail) =
                path.split_at(if path.contains(&Segment::Items) { 1 } else { path.len() });
            let pick = picks.entry(id::of(head)).or_default();
            pick.keys = head.chunks(1).map(id::of).collect();
            pick.shape.keep(tail);
        }
        let ways: Vec<_> = picks.values().map(|pick| pick.keys.clone()).collect();
        for pick in picks.values_mut() {
            let overlaps =
                |way: &&Vec<_>| way.starts_with(&pick.keys) || pick.keys.starts_with(way);
            pick.is_shared = ways.iter().filter(overlaps).count() > 1;
        }
        Ok(Self { endpoint: endpoint.clone(), hidden: hidden.clone(), ids: ids.to_vec(), picks })
    }

    /// The endpoint whose fields these are.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The selected ids; none means everything. [`Fields::get`] gives the path of each.
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// The fields that the caller must not see.
    pub fn hidden(&self) -> &Hidden {
        &self.hidden
    }

    /// Whether `violation` lies in a hidden field.
    pub(crate) fn hides(&self, violation: &Violation) -> bool {
        !self.hidden.is_empty() && self.hidden.hides(&field_of(violation))
    }

    /// Whether `violation` lies in what is returned. A record of the wrong type always does,
    /// and so does a violation whose place is not known.
    pub(crate) fn returns(&self, violation: &Violation) -> bool {
        let field = field_of(violation);
        self.ids.is_empty()
            || (field.is_empty() && matches!(violation.keyword, "type" | "schema"))
            || self.ids.iter().any(|id| id::is_within(&field, id))
    }

    /// Hides, converts and projects a result. One that no schema describes may hold a hidden field
    /// anywhere, and so may a link to the next page.
    pub(crate) fn apply(&self, mut output: RawOutput, is_described: bool) -> Result<RawOutput> {
        if !is_described && self.hidden.scrub(&mut output.data) {
            output.warnings.push("parts of this unstructured result are withheld".to_owned());
        }
        output.headers.retain(|_, value| !self.hidden.scrub(&mut value.as_str().into()));
        if output.opaque {
            if !self.picks.is_empty() && !output.data.is_null() {
                output
                    .warnings
                    .push("this result has no fields, so all of it is returned".to_owned());
            }
            return Ok(output);
        }
        self.hidden.remove(&mut output.data);
        self.normalize(&mut output.data)?;
        if !self.picks.is_empty() {
            output.data = self.project(output.data);
        }
        Ok(output)
    }

    /// Converts the amended fields that are returned. Projection only moves them afterwards.
    fn normalize(&self, result: &mut Value) -> Result<()> {
        for (field, amendment) in &self.endpoint.fields {
            let touches = |id: &String| id::is_within(field, id) || id::is_within(id, field);
            let is_returned = || self.ids.is_empty() || self.ids.iter().any(touches);
            let Some(conversion) = amendment.normalize.filter(|_| is_returned()) else { continue };
            let mut is_finite = true;
            id::visit(result, field, &mut |record, key| {
                is_finite &=
                    record.get_mut(key).and_then(|value| convert(value, conversion)).is_some();
            });
            if !is_finite {
                let message =
                    format!("`{field}` is too large for a JSON number once it is normalised");
                return Err(Error::new(ErrorCode::InvalidResponse, message));
            }
        }
        Ok(())
    }

    fn project(&self, result: Value) -> Value {
        match result {
            Value::Null => Value::Null,
            Value::Array(records) => {
                records.into_iter().map(|record| self.project(record)).collect()
            }
            mut record => {
                let mut picked = Map::with_capacity(self.picks.len());
                picked.extend(self.picks.iter().filter_map(|(key, pick)| {
                    let part = pick.keys.iter().try_fold(&mut record, |it, key| member(it, key))?;
                    let part = if pick.is_shared { part.clone() } else { part.take() };
                    Some((key.clone(), pick.shape.project(part)?))
                }));
                Value::Object(picked)
            }
        }
    }
}

impl Shape {
    fn keep(&mut self, path: &[Segment]) {
        let end = path.iter().fold(self, |shape, segment| match segment {
            Segment::Key(key) => shape.members.entry(key.clone()).or_default(),
            Segment::Items => shape.items.get_or_insert_default(),
        });
        end.is_whole = true;
    }

    /// The kept parts of `value`, or `None` if it is a variant that has none of them.
    fn project(&self, value: Value) -> Option<Value> {
        match (value, &self.items) {
            (value, _) if self.is_whole || value.is_null() => Some(value),
            // A record stays in its place even when empty, so that positions keep their meaning.
            (Value::Array(items), Some(shape)) => Some(
                items
                    .into_iter()
                    .map(|item| shape.project(item).unwrap_or_else(|| Map::new().into()))
                    .collect(),
            ),
            (Value::Object(mut members), _) if !self.members.is_empty() => {
                let kept = self.members.iter().filter_map(|(key, shape)| {
                    let (key, member) = members.swap_remove_entry(key)?;
                    Some((key, shape.project(member)?))
                });
                Some(Value::Object(kept.collect()))
            }
            _ => None,
        }
    }
}

/// Comparing the keys of a small record costs less than hashing one.
fn member<'a>(record: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    match record.as_object_mut()? {
        few if few.len() <= 16 => few.iter_mut().find(|(name, _)| *name == key).map(|(_, it)| it),
        many => many.get_mut(key),
    }
}

fn field_of(violation: &Violation) -> String {
    violation.keys().collect::<Vec<_>>().join(".")
}

/// Converts a number or an array of numbers, or returns `None` if one leaves the range of JSON.
fn convert(value: &mut Value, conversion: Normalization) -> Option<()> {
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| convert(item, conversion))?,
        Value::Number(number) => {
            let converted = number.as_f64()? * conversion.scale + conversion.offset;
            let stays_whole = !number.is_f64() && (converted as i64) as f64 == converted;
            *number =
                if stays_whole { (converted as i64).into() } else { Number::from_f64(converted)? };
        }
        _ => {}
    }
    Some(())
}
