//! What a reply says beside its records. The records themselves are stepped over, not read.

use std::collections::VecDeque;

use indexmap::IndexMap;
use serde_json::Value;
use sr_schema::{JsonPart, JsonText};

use crate::Scheme;
use crate::names::{self, Names, fold};
use crate::slot::number;

const MOST_LEVELS: usize = 4;
const MOST_MEMBERS: usize = 256;
const MOST_LINKS: usize = 16;
const MAX_VALUE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Envelope<'a> {
    /// Where the records are, and their list.
    pub(crate) records: Option<(String, JsonPart<'a>)>,
    /// Shallowest first, and then the headers.
    pub(crate) facts: Vec<Fact>,
    /// Whether it has a member such as `error` or `ok: false` at its top.
    pub(crate) reports_failure: bool,
}

/// A single value outside the records.
pub(crate) struct Fact {
    /// Its keys joined by dots. A header has none.
    pub(crate) path: String,
    /// Folded.
    pub(crate) parent: String,
    /// Folded.
    pub(crate) name: String,
    pub(crate) value: Value,
}

impl<'a> Envelope<'a> {
    pub(crate) fn of(
        data: Option<&'a JsonText>,
        headers: &IndexMap<String, String>,
        declared_records: Option<&str>,
    ) -> Self {
        let mut envelope = Self::default();
        if let Some(root) = data.map(JsonText::root) {
            let lists = envelope.walk(root).into_iter();
            let lists = lists.filter(|list| declared_records.is_none_or(|path| list.path == path));
            let best = lists.max_by_key(|list| {
                let text = list.part.as_str();
                let is_named = names::RECORDS.has(&list.name);
                (is_named, text.starts_with("[{"), MOST_LEVELS - list.level, text.len())
            });
            envelope.records = best.map(|list| (list.path, list.part));
        }
        envelope.facts.extend(headers.iter().map(|(name, text)| {
            let strip = |name, prefix| str::strip_prefix(name, prefix).unwrap_or(name);
            let name = fold(names::HEADER_PREFIXES.into_iter().fold(name.as_str(), strip));
            let value = text.parse().map_or_else(|_| text.as_str().into(), Value::Bool);
            Fact { path: String::new(), parent: String::new(), name, value }
        }));
        envelope
    }

    /// Notes the facts, and returns the lists that may be the records.
    fn walk(&mut self, part: JsonPart<'a>) -> Vec<Member<'a>> {
        let (mut lists, mut room) = (Vec::new(), MOST_MEMBERS);
        let root = Member { path: String::new(), name: String::new(), level: 0, part };
        let mut pending = VecDeque::from([root]);
        while let Some(outer) = pending.pop_front() {
            let Some(members) = outer.part.members() else {
                match outer.name.as_str() {
                    "links" | "link" => self.note_links(&outer),
                    name if names::NOT_RECORDS.has(name) || outer.part.items().is_none() => {}
                    _ => lists.push(outer),
                }
                continue;
            };
            for (key, part) in members.take(room) {
                room -= 1;
                let (path, name) = (below(&outer.path, key), fold(key.as_str()));
                self.reports_failure |= outer.level == 0 && is_failure(&name, part.as_str());
                if part.as_str().starts_with(['{', '[']) {
                    let level = outer.level + 1;
                    pending.extend((level <= MOST_LEVELS).then_some(Member {
                        path,
                        name,
                        level,
                        part,
                    }));
                } else if let Some(value) = small(part) {
                    self.facts.push(Fact { path, parent: outer.name.clone(), name, value });
                }
            }
        }
        lists
    }

    /// `[{"rel": "next", "href": …}]`
    fn note_links(&mut self, links: &Member<'_>) {
        for link in links.part.items().into_iter().flatten().take(MOST_LINKS).filter_map(small) {
            let first = |keys: [&str; 2]| keys.into_iter().find_map(|key| link.get(key));
            let is_next = first(["rel", "relation"]).is_some_and(|rel| rel == "next");
            self.facts.extend(first(["href", "url"]).filter(|_| is_next).map(|url| Fact {
                path: links.path.clone(),
                parent: links.name.clone(),
                name: "next".to_owned(),
                value: url.clone(),
            }));
        }
    }

    /// What a flag such as `has_more` says.
    pub(crate) fn has_more(&self) -> Option<bool> {
        self.facts.iter().find_map(|fact| {
            let has_more = match fact.value.as_bool()? {
                flag if names::HAS_MORE.has(&fact.name) => flag,
                flag if names::IS_LAST.has(&fact.name) => !flag,
                flag => (flag && fact.name == "truncated").then_some(true)?,
            };
            // The end of some other list is not the end of this one.
            (has_more || self.records.is_none() || self.is_about_page(fact)).then_some(has_more)
        })
    }

    /// A fact inside another object is about that object.
    fn is_about_page(&self, fact: &Fact) -> bool {
        let parent = |path: &'_ str| path.rfind('.').unwrap_or(0);
        let beside = self.records.as_ref().and_then(|(path, _)| path.get(..parent(path)));
        fact.parent.is_empty()
            || names::CONTAINER.has(&fact.parent)
            || fact.path.get(..parent(&fact.path)) == beside
    }

    /// A number about the page.
    pub(crate) fn number(&self, is_wanted: impl Fn(&str) -> bool) -> Option<u64> {
        let wanted = self.facts.iter().filter(|fact| is_wanted(&fact.name));
        wanted.filter(|fact| self.is_about_page(fact)).find_map(|fact| number(&fact.value))
    }

    pub(crate) fn number_among(&self, names: Names) -> Option<u64> {
        self.number(|name| names.has(name))
    }

    /// How many records there are in all, given that this page has `count`.
    pub(crate) fn total(&self, count: u64) -> Option<u64> {
        // `count` is as often that of the page.
        let counted = || self.number(|name| name == "count").filter(|total| *total > count);
        self.number_among(names::TOTAL).filter(|total| *total >= count).or_else(counted)
    }
}

impl Fact {
    /// If it is named as a pointer to the next page, the rest of its name.
    pub(crate) fn after_next(&self) -> Option<&str> {
        let inside = after_next(&self.parent).is_some() && names::AFTER_NEXT.has(&self.name);
        after_next(&self.name).or(inside.then_some(&self.name))
    }
}

struct Member<'a> {
    path: String,
    name: String,
    level: usize,
    part: JsonPart<'a>,
}

/// What follows `next` in a folded name that points to the next page.
pub(crate) fn after_next(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("odata").unwrap_or(name).strip_prefix("next")?;
    (rest.is_empty() || names::AFTER_NEXT.has(rest)).then_some(rest)
}

/// Whether a member of this folded name may speak of the next page.
pub(crate) fn is_pointer(scheme: &Scheme, name: &str) -> bool {
    after_next(name).is_some()
        || [names::HAS_MORE, names::IS_LAST, names::TOKEN].iter().any(|names| names.has(name))
        || scheme.cursor.as_ref().is_some_and(|cursor| cursor.is_called(name))
}

/// The path of the member `key` of the object at `path`.
pub(crate) fn below(path: &str, key: JsonPart<'_>) -> String {
    [path, if path.is_empty() { "" } else { "." }, key.as_str().trim_matches('"')].concat()
}

fn is_failure(name: &str, json: &str) -> bool {
    let is_blank = matches!(json, "null" | "false" | "0" | "\"\"" | "[]" | "{}");
    (names::FAILURE.has(name) && !is_blank) || (names::SUCCESS.has(name) && json == "false")
}

fn small(part: JsonPart<'_>) -> Option<Value> {
    (part.as_str().len() <= MAX_VALUE_BYTES).then(|| part.to_value().ok())?
}
