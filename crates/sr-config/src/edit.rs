//! Adds and removes a source in a configuration's text, leaving every other byte as it is.

use serde_json::{Map, Value, json};
use sr_model::{Result, text::pointer_token};
use sr_resolve::Document;

use crate::{SourceEntry, decode::enable_if_bare, file::VERSION, invalid_config, storage};

/// How many closing braces are tried as the end of a map.
const MOST_TRIED: usize = 1000;

/// The text with the entry added.
///
/// Each way of inserting it is read back, and only one that means "the old settings and then this
/// source" is taken. So no layout, however unusual, is ever corrupted.
pub(crate) fn add_source(document: &Document, entry: &SourceEntry) -> Result<String> {
    let sources = document.root().get("sources");
    if sources.and_then(|sources| sources.get(&entry.name)).is_some() {
        return Err(invalid_config(format!(
            "{} already has a source `{}`",
            document.name(),
            entry.name
        ))
        .with_help("choose another name, or give `--replace`"));
    }
    let wanted = with_entry(document.root(), entry);
    let text = &*document.text();
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let insert = |(at, addition): (usize, String)| {
        let (before, after) = text.split_at_checked(at)?;
        Some([before, &addition.replace('\n', newline), after].concat())
    };
    let means_wanted = |text: &String| meaning(document, text).as_ref() == Some(&wanted);
    let in_block = block_insertion(document, entry).and_then(insert);
    // `sources: {}` opens up into a block.
    let opened = text.replacen(
        "sources: {}",
        &format!("sources:\n{}", block(entry, "  ").trim_end()).replace('\n', newline),
        1,
    );
    let in_flow = flow_insertions(document.root(), text, entry).filter_map(insert);
    in_block.into_iter().chain([opened]).chain(in_flow).find(means_wanted).ok_or_else(|| {
        invalid_config(format!("cannot add to {} as it is laid out", document.name()))
            .with_help(format!("add this under `sources`:\n{}", block(entry, "  ")))
    })
}

/// The text without the source `name`. As in adding, only a cut that reads back right is taken.
pub(crate) fn remove_source(document: &Document, name: &str) -> Result<String> {
    let (text, mut wanted) = (&*document.text(), document.root().clone());
    let sources = wanted.get_mut("sources").and_then(Value::as_object_mut);
    if sources.and_then(|sources| sources.shift_remove(name)).is_none() {
        return Ok(text.to_owned());
    }
    let start = document.span(&format!("/sources/{}", pointer_token(name))).start;
    let (before, entry) = text.split_at_checked(start).unwrap_or((text, ""));
    let earlier_lines = before.trim_end_matches(' ');
    let margin = before.len() - earlier_lines.len();
    let is_inside = |line: &&str| line.len() - line.trim_start_matches(' ').len() > margin;
    let mut later_lines = entry.split_inclusive('\n').skip(1);
    let mut kept = String::new();
    for line in later_lines.by_ref() {
        // Blank lines and comments stay only if nothing of the entry follows them.
        if is_inside(&line) {
            kept.clear()
        } else {
            kept += line
        }
        if !is_inside(&line) && line.trim().starts_with(|c| c != '#') {
            break;
        }
    }
    let in_block = format!("{earlier_lines}{kept}{}", later_lines.collect::<String>());
    let in_flow = entry.match_indices('}').take(MOST_TRIED).filter_map(|(brace, _)| {
        let after = entry.get(brace + 1..)?;
        Some(match after.trim_start().strip_prefix(',') {
            Some(after) => format!("{before}{}", after.trim_start()),
            None => format!("{}{after}", before.trim_end().trim_end_matches(',')),
        })
    });
    let means_wanted = |text: &String| {
        meaning(document, text).is_some_and(|mut root| {
            root.as_object_mut().into_iter().for_each(|root| enable_if_bare(root, "sources"));
            root == wanted
        })
    };
    std::iter::once(in_block).chain(in_flow).find(means_wanted).ok_or_else(|| {
        invalid_config(format!("cannot take `{name}` out of {} as it is laid out", document.name()))
            .with_help("edit the file")
    })
}

/// The settings that an edited text of `document` holds.
fn meaning(document: &Document, text: &str) -> Option<Value> {
    let edited = storage::parse(document.name().as_ref(), text.as_bytes()).ok()?;
    edited.findings().is_empty().then(|| edited.root().clone())
}

fn with_entry(root: &Value, entry: &SourceEntry) -> Value {
    let members = |value: Option<&Value>| value.and_then(Value::as_object).cloned();
    let mut sources = members(root.get("sources")).unwrap_or_default();
    sources.insert(entry.name.clone(), entry.settings.clone().into());
    let mut root =
        members(Some(root)).unwrap_or_else(|| Map::from_iter([("version".into(), VERSION.into())]));
    root.insert("sources".to_owned(), sources.into());
    root.into()
}

/// After the last indented line of `sources`, or in a new `sources` at the end.
fn block_insertion(document: &Document, entry: &SourceEntry) -> Option<(usize, String)> {
    let text = &*document.text();
    let line_break = |at| {
        if text.get(..at).is_some_and(|t| t.is_empty() || t.ends_with('\n')) { "" } else { "\n" }
    };
    if document.root().get("sources").is_none() {
        let version = document.root().is_null().then(|| format!("version: {VERSION}\n"));
        let (end, version) = (text.len(), version.unwrap_or_default());
        return Some((
            end,
            format!("{}{version}sources:\n{}", line_break(end), block(entry, "  ")),
        ));
    }
    let start = document.span("/sources").start;
    let mut lines = text.get(start..)?.split_inclusive('\n');
    let mut position = start + lines.next()?.len();
    let (mut end, mut indent) = (position, None);
    for line in lines {
        position += line.len();
        let content = line.trim_start();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let margin = line.strip_suffix(content).filter(|margin| !margin.is_empty());
        let Some(margin) = margin else { break };
        (end, indent) = (position, indent.or(Some(margin)));
    }
    Some((end, format!("{}{}", line_break(end), block(entry, indent.unwrap_or("  ")))))
}

/// Before each closing brace in turn, last first: one of them ends the map that gets the entry.
fn flow_insertions<'a>(
    root: &Value,
    text: &'a str,
    entry: &SourceEntry,
) -> impl Iterator<Item = (usize, String)> + use<'a> {
    let member = format!("{}: {}", json!(entry.name), json!(entry.settings));
    let member = match root.get("sources") {
        Some(_) => member,
        None => format!("\"sources\": {{{member}}}"),
    };
    text.rmatch_indices('}').take(MOST_TRIED).filter_map(move |(brace, _)| {
        let before = text.get(..brace)?.trim_end();
        let separator = if before.ends_with(['{', ',']) { "" } else { ", " };
        Some((before.len(), format!("{separator}{member}")))
    })
}

/// Values are written as JSON, which is YAML too, so that foreign text stays text.
fn block(entry: &SourceEntry, indent: &str) -> String {
    let mut block = format!("{indent}{}:\n", key(&entry.name));
    for (name, value) in &entry.settings {
        block += &format!("{indent}{indent}{}:", key(name));
        match value {
            Value::Object(members) => {
                for (name, member) in members {
                    block += &format!("\n{indent}{indent}{indent}{}: {member}", key(name));
                }
            }
            Value::Array(items) => {
                let items: Vec<_> = items.iter().map(Value::to_string).collect();
                block += &format!(" [{}]", items.join(", "));
            }
            scalar => block += &format!(" {scalar}"),
        }
        block.push('\n');
    }
    block
}

fn key(name: &str) -> String {
    let plain = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    if plain { name.to_owned() } else { json!(name).to_string() }
}
