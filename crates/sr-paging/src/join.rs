//! Joins pages of JSON text in the shape of the first.

use indexmap::IndexMap;
use sr_model::Result;
use sr_schema::{Deadline, JsonPart, JsonText};
use sr_validate::Parsed;

use crate::envelope::below;

const MOST_LEVELS: usize = 8;

pub(crate) struct Joiner<'a> {
    /// Where the records are. A selected field is one key with dots, and has the same path.
    pub(crate) records_at: &'a str,
    /// The places that are taken from the last page.
    pub(crate) pointers: &'a [String],
}

impl Joiner<'_> {
    pub(crate) fn join(&self, pages: &[JsonText]) -> Result<JsonText> {
        let mut text = String::with_capacity(pages.iter().map(|it| it.as_str().len()).sum());
        let roots: Vec<_> = pages.iter().map(JsonText::root).enumerate().collect();
        self.write(&roots, pages.len().saturating_sub(1), "", MOST_LEVELS, &mut text);
        Ok(Parsed::read(&mut text, &Deadline::default())?.text)
    }

    /// `parts` are the values at `path`, each with the index of its page.
    fn write(
        &self,
        parts: &[(usize, JsonPart<'_>)],
        last_page: usize,
        path: &str,
        levels: usize,
        out: &mut String,
    ) {
        let texts = || parts.iter().map(|(_, part)| part.as_str());
        let first = texts().find(|text| *text != "null").unwrap_or("null");
        if first.starts_with('[') {
            // Another list is joined too, unless it is the same on each page, as columns are.
            let is_records = path == self.records_at;
            let lists = texts().enumerate().filter(|(n, it)| is_records || *n == 0 || *it != first);
            let insides = lists.filter_map(|(_, it)| it.strip_prefix('[')?.strip_suffix(']'));
            out.push('[');
            for inside in insides.filter(|inside| !inside.is_empty()) {
                separate(out);
                out.push_str(inside);
            }
            out.push(']');
        } else if first.starts_with('{') && levels > 0 {
            let mut members = IndexMap::<_, (String, Vec<_>)>::new();
            for (page, object) in parts {
                for (key, value) in object.members().into_iter().flatten() {
                    let entry = members.entry(key.as_str());
                    entry.or_insert_with(|| (below(path, key), Vec::new())).1.push((*page, value));
                }
            }
            out.push('{');
            for (key, (path, mut values)) in members {
                if self.pointers.contains(&path) {
                    values.retain(|(page, _)| *page == last_page);
                }
                if !values.is_empty() {
                    separate(out);
                    out.extend([key, ":"]);
                    self.write(&values, last_page, &path, levels - 1, out);
                }
            }
            out.push('}');
        } else {
            out.push_str(first);
        }
    }
}

fn separate(out: &mut String) {
    if !out.ends_with(['[', '{']) {
        out.push(',');
    }
}
