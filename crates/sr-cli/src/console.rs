//! Results go to stdout and everything else to stderr. Foreign text reaches a terminal as text.

use std::{
    borrow::Cow,
    fmt::Display,
    io::{self, Write},
    sync::OnceLock,
    time::Duration,
};

use comfy_table::{ContentArrangement, Table, presets};
use indicatif::ProgressBar;
use miette::Diagnostic;
use schemarouter::{Error, Failure, Outcome};
use serde::Serialize;

static LOST_OUTPUT: OnceLock<io::Error> = OnceLock::new();

/// How this invocation reports.
#[derive(Clone, Copy)]
pub(crate) struct Console {
    pub(crate) json: bool,
}

impl Console {
    /// Prints `result` as one line of JSON, or else the text that `readable` makes.
    pub(crate) fn result(self, result: &impl Serialize, readable: impl FnOnce() -> String) {
        if self.json {
            print(&serde_json::to_string(result).unwrap_or_default());
        } else {
            print(&readable());
        }
    }

    pub(crate) fn failure(self, error: &Error) {
        if self.json {
            return self.result(&Failure(error), String::new);
        }
        let shown = error.clone().map_text(|text| inert(text).into_owned());
        let report =
            miette::Report::new(if excerpt_is_fit(error) { shown } else { shown.without_span() });
        let _unreportable = write!(io::stderr(), "{report:?}");
        if error.outcome() != Outcome::NotSent {
            note(format_args!("  outcome: {}", error.outcome()));
        }
        if let Some(upstream) = error.upstream() {
            note(format_args!("  the upstream said: {}", upstream.body));
        }
    }
}

/// An excerpt is printed as it is, so one that is minified or holds control characters is left out.
fn excerpt_is_fit(error: &Error) -> bool {
    const LONGEST: usize = 2_000;
    let is_inert = |text: &str| inert(text) == text;
    let excerpt = || error.source_code()?.read_span(error.labels()?.next()?.inner(), 1, 1).ok();
    excerpt().is_some_and(|excerpt| {
        excerpt.data().len() <= LONGEST
            && excerpt.name().is_none_or(is_inert)
            && String::from_utf8_lossy(excerpt.data()).lines().all(is_inert)
    })
}

/// Writes to stdout. A reader that has gone away is no failure of ours.
pub(crate) fn print(text: &str) {
    try_print(text);
}

/// Prints one line of an export, and says whether more can follow.
pub(crate) fn json_line(value: &impl Serialize) -> bool {
    try_print(&serde_json::to_string(value).unwrap_or_default())
}

fn try_print(text: &str) -> bool {
    let written = writeln!(io::stdout(), "{}", inert(text.trim_end()));
    let is_written = written.is_ok();
    if let Some(cause) = written.err().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
        LOST_OUTPUT.get_or_init(|| cause);
    }
    is_written
}

/// Why a result did not reach stdout, if one did not.
pub(crate) fn lost_output() -> Option<&'static io::Error> {
    LOST_OUTPUT.get()
}

/// Writes a line to stderr.
pub(crate) fn note(text: impl Display) {
    let _unreportable = writeln!(io::stderr(), "{}", inert(&text.to_string()));
}

pub(crate) fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}

pub(crate) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default()
}

/// Spells out what a terminal would obey or reorder. JSON stays the same JSON.
fn inert(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    let spell = |c| if is_active(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    text.chars().map(spell).collect()
}

/// Aligned columns, wrapped to a terminal's width. A cell cannot start a row of its own.
pub(crate) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    // A terminal that has been given no size reports a width of zero.
    if table.width() > Some(0) {
        table.set_content_arrangement(ContentArrangement::Dynamic);
    }
    table.set_header(header.map(str::to_uppercase));
    for row in rows {
        table.add_row(row.map(|cell| inert(&one_line(&cell)).into_owned()));
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A spinner on stderr, which draws only on a terminal and clears itself when dropped.
pub(crate) fn progress(doing: impl Into<Cow<'static, str>>) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(doing);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    spinner
}
