//! The look of the report and its pieces, for other pages to share. They are [maud] markup, in
//! which every value is escaped.

use std::fmt::Display;

use maud::{Markup, html};

pub use crate::problems::drift;
pub use crate::timeline::timeline;

/// The style sheet: light and dark, for any width.
pub const STYLE: &str = include_str!("page/style.css");

/// Letters and symbols that draw nothing.
const BLANKS: [char; 5] = ['\u{115f}', '\u{1160}', '\u{2800}', '\u{3164}', '\u{ffa0}'];

/// Foreign text. It cannot reorder its neighbours, and what would be invisible in it is spelled out.
pub fn text(text: &str) -> Markup {
    // After a letter, a combining mark is not escaped. Many scripts cannot be read without them.
    let combines = |c| String::from_iter(['a', c]).escape_debug().count() == 2;
    spelled(text, |c| {
        !c.is_ascii_whitespace() && is_hidden(c) && (BLANKS.contains(&c) || !combines(c))
    })
}

/// Like [`text`], for what somebody approves: line breaks and combining marks are spelled out too.
pub fn exact(text: &str) -> Markup {
    spelled(text, is_hidden)
}

fn is_hidden(c: char) -> bool {
    c.is_control() || BLANKS.contains(&c) || (!c.is_ascii() && c.escape_debug().len() > 1)
}

/// The spelling is marked, so that no text can imitate it.
fn spelled(text: &str, spells: impl Fn(char) -> bool) -> Markup {
    let mut rest = text;
    let runs = std::iter::from_fn(|| {
        let (plain, after) = rest.split_at(rest.find(&spells).unwrap_or(rest.len()));
        let (hidden, after) = after.split_at(after.find(|c| !spells(c)).unwrap_or(after.len()));
        (!std::mem::replace(&mut rest, after).is_empty()).then_some((plain, hidden))
    });
    html! {
        bdi dir="ltr" {
            @for (plain, hidden) in runs {
                (plain)
                @if !hidden.is_empty() { mark { (hidden.escape_unicode()) } }
            }
        }
    }
}

/// One of our own words, such as a verdict, an effect or a severity, in its colour.
pub fn badge(word: impl Display) -> Markup {
    let word = word.to_string();
    html! { span class={ "badge " (word.replace(' ', "_")) } { (word) } }
}

/// A time in milliseconds since the Unix epoch, to the second and in UTC.
pub fn moment(at_ms: u64) -> Markup {
    let time = crate::time(at_ms);
    html! { time datetime=(time) { (time.replace('T', " ").trim_end_matches('Z')) } }
}

/// A table. On a narrow screen each row becomes a block, and a cell's `data-label` names it.
pub fn table(headings: &[&str], rows: Markup) -> Markup {
    html! {
        table {
            thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
            tbody { (rows) }
        }
    }
}

/// What stands in the place of an empty list.
pub fn empty(title: &str, advice: Markup) -> Markup {
    html! { div.empty { p { strong { (title) } } p { (advice) } } }
}
