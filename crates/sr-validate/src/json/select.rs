//! Copies the selected parts of a value.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use sr_model::{Error, ErrorCode, Result};

use super::string::quote;
use super::text::{JsonPart, JsonText, Writer};
use crate::{Deadline, with_stack};

/// Selections that overlap repeat parts of a value. The result may be this many times as large,
const MOST_TIMES: usize = 2;
/// and this much more.
const MOST_EXTRA_BYTES: usize = 4 << 20;

/// The parts of a value that are kept.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    is_whole: bool,
    items: Option<Box<Shape>>,
    /// The members of the object that is written, by their quoted key and in their order.
    members: IndexMap<String, Shape, FxBuildHasher>,
    sources: Sources,
}

/// Where in an object the members of a [`Shape`] are found.
#[derive(Clone, Debug, Default)]
struct Sources {
    /// The position among the shape's members of the one that is found here.
    member: Option<usize>,
    /// By quoted key.
    inside: IndexMap<String, Sources, FxBuildHasher>,
}

impl Sources {
    #[inline(always)]
    fn named(&self, key: &str) -> Option<&Self> {
        /// So few are compared sooner than a key is hashed.
        const FEW: usize = 8;
        if self.inside.len() > FEW {
            return self.inside.get(key);
        }
        for (own, sources) in &self.inside {
            if own == key {
                return Some(sources);
            }
        }
        None
    }
}

impl Shape {
    /// Keeps all of the value.
    pub fn keep_whole(&mut self) {
        self.is_whole = true;
    }

    /// The shape of each item, if the value is an array.
    pub fn items(&mut self) -> &mut Self {
        self.items.get_or_insert_default()
    }

    /// The shape of the member that is written as `name`, if the value is an object. `keys` lead to
    /// it. If it is given several ways, the first that the value has counts.
    pub fn member(&mut self, name: &str, keys: &[&str]) -> &mut Self {
        let entry = self.members.entry(quote(name));
        let end = keys
            .iter()
            .fold(&mut self.sources, |sources, key| sources.inside.entry(quote(key)).or_default());
        end.member = Some(entry.index());
        entry.or_default()
    }
}

impl JsonText {
    /// Gives each record the shape of `record`. The records are the value or, in an array, its items.
    ///
    /// # Errors
    /// `response_too_large` if the result would be several times the size of the value.
    pub fn select(&self, record: &Shape, deadline: &Deadline) -> Result<Self> {
        let room = self.as_str().len() * MOST_TIMES + MOST_EXTRA_BYTES;
        let out = Writer::with_capacity(self.as_str().len() / 4);
        let mut pass = Pass { out, found: Vec::new(), room, deadline, read: 0, in_array: false };
        with_stack(|| pass.record(self.root(), record))?;
        Ok(pass.out.finish())
    }
}

struct Pass<'a> {
    out: Writer,
    /// The members that were found in the objects that are being written, innermost last.
    found: Vec<(usize, JsonPart<'a>)>,
    room: usize,
    deadline: &'a Deadline,
    /// The bytes passed over since the deadline was checked.
    read: usize,
    in_array: bool,
}

impl<'a> Pass<'a> {
    fn record(&mut self, value: JsonPart<'a>, shape: &Shape) -> Result<()> {
        match value.first_byte() {
            b'[' => self.array(value, |pass, item| pass.record(item, shape)),
            b'n' => self.whole(value),
            _ => self.object(value, shape),
        }
    }

    /// Says whether anything was written. Nothing is for a variant that has none of the parts.
    #[inline]
    fn value(&mut self, value: JsonPart<'a>, shape: &Shape) -> Result<bool> {
        match (value.first_byte(), &shape.items) {
            (first, _) if shape.is_whole || first == b'n' => self.whole(value)?,
            // A record stays in its place even when empty, so that positions keep their meaning.
            (b'[', Some(shape)) => self.array(value, |pass, item| {
                if !pass.value(item, shape)? {
                    pass.out.text.push_str("{}");
                }
                Ok(())
            })?,
            (b'{', _) if !shape.members.is_empty() => self.object(value, shape)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline(always)]
    fn whole(&mut self, value: JsonPart<'a>) -> Result<()> {
        if self.out.text.len() + value.range().len() > self.room {
            let message = "the selected fields overlap, and would multiply the size of the result";
            return Err(Error::new(ErrorCode::ResponseTooLarge, message)
                .with_help("select either a field or the fields inside it"));
        }
        self.out.copy(value, !self.in_array);
        Ok(())
    }

    fn array(
        &mut self,
        array: JsonPart<'a>,
        mut write: impl FnMut(&mut Self, JsonPart<'a>) -> Result<()>,
    ) -> Result<()> {
        let is_nested = std::mem::replace(&mut self.in_array, true);
        self.out.text.push('[');
        for (index, item) in array.items().into_iter().flatten().enumerate() {
            if index > 0 {
                self.out.text.push(',');
            }
            let start = self.out.text.len();
            write(self, item)?;
            if !is_nested {
                self.out.end_record(start);
            }
        }
        self.out.text.push(']');
        self.in_array = is_nested;
        Ok(())
    }

    fn object(&mut self, object: JsonPart<'a>, shape: &Shape) -> Result<()> {
        let outer = self.found.len();
        self.find(object, &shape.sources)?;
        self.found.split_at_mut(outer).1.sort_unstable_by_key(|(member, _)| *member);
        self.out.text.push('{');
        let mut last = None;
        for index in outer..self.found.len() {
            let Some(&(member, value)) = self.found.get(index) else { break };
            let wanted = shape.members.get_index(member).filter(|_| last != Some(member));
            let Some((key, shape)) = wanted else { continue };
            let before = self.out.text.len();
            if last.is_some() {
                self.out.text.push(',');
            }
            self.out.text.push_str(key);
            self.out.text.push(':');
            if self.value(value, shape)? {
                last = Some(member);
            } else {
                self.out.text.truncate(before);
            }
        }
        self.out.text.push('}');
        self.found.truncate(outer);
        Ok(())
    }

    /// Keys are unique, so the rest of an object is not read once all that are wanted are found.
    fn find(&mut self, object: JsonPart<'a>, sources: &Sources) -> Result<()> {
        const BYTES_BETWEEN_CHECKS: usize = 1 << 20;
        self.read += object.range().len();
        if self.read > BYTES_BETWEEN_CHECKS {
            self.read = 0;
            self.deadline.check()?;
        }
        let Some(members) = object.members() else { return Ok(()) };
        let mut missing = sources.inside.len();
        for (key, value) in members {
            let Some(source) = sources.named(key.as_str()) else { continue };
            self.found.extend(source.member.map(|member| (member, value)));
            if !source.inside.is_empty() {
                self.find(value, source)?;
            }
            missing -= 1;
            if missing == 0 {
                break;
            }
        }
        Ok(())
    }
}
