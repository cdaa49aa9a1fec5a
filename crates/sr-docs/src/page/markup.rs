//! Parses HTML within bounds. The standard's algorithm is quadratic on some input.

use std::cell::Cell;
use std::marker::PhantomData;
use std::time::{Duration, Instant};

use html5ever::driver::{self, ParseOpts};
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::Tracer;
use scraper::{Html, HtmlTreeSink};
use sr_model::Result;

use super::too_large;

/// The bounds are checked after each piece of this many characters.
const PIECE_CHARS: usize = 2048;
/// Browsers stop nesting at about this depth too.
const MAX_OPEN_ELEMENTS: usize = 512;
const MAX_NODES: usize = 1_000_000;
const MAX_TIME: Duration = Duration::from_secs(10);

/// Catches what the counts do not, such as a tag with a million attributes.
#[derive(Clone, Copy)]
pub(super) struct Deadline(Instant);

impl Deadline {
    pub(super) fn start() -> Self {
        Self(Instant::now())
    }

    pub(super) fn check(self) -> Result<()> {
        match self.0.elapsed() > MAX_TIME {
            true => Err(too_large(format_args!("takes over {MAX_TIME:?} to read"))),
            false => Ok(()),
        }
    }
}

pub(super) fn parse(mut html: &str, deadline: Deadline) -> Result<Html> {
    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = driver::parse_document(sink, ParseOpts::default());
    while !html.is_empty() {
        let end = html.char_indices().nth(PIECE_CHARS).map_or(html.len(), |(at, _)| at);
        let piece;
        (piece, html) = html.split_at(end);
        parser.process(piece.into());

        let (builder, open) = (&parser.tokenizer.sink, Count(Cell::new(0), PhantomData));
        builder.trace_handles(&open);
        if open.0.get() > MAX_OPEN_ELEMENTS {
            return Err(too_large(format_args!("nests over {MAX_OPEN_ELEMENTS} elements")));
        }
        if builder.sink.0.borrow().tree.nodes().len() > MAX_NODES {
            return Err(too_large(format_args!("has over {MAX_NODES} elements and texts")));
        }
        deadline.check()?;
    }
    Ok(parser.finish())
}

/// Counts the elements that the parser holds open.
struct Count<Handle>(Cell<usize>, PhantomData<Handle>);

impl<Handle> Tracer for Count<Handle> {
    type Handle = Handle;

    fn trace_handle(&self, _: &Handle) {
        self.0.update(|count| count + 1);
    }
}
