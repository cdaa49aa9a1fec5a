//! Records YAML events and holds them to the limits, before any value exists.

use std::ops::Range;

use sr_model::{Error, Limits};
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::outline::Lines;
use super::{Fault, invalid, too_deep, within};

/// Values are built, compared and dropped by recursion, so no setting raises nesting beyond this.
const NESTING_CEILING: usize = 256;

/// The nodes of one YAML document in the order of its text, with aliases not yet expanded.
#[derive(Debug)]
pub(super) struct Tape {
    tokens: Vec<Token>,
    scalars: String,
}

#[derive(Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) position: Position,
}

#[derive(Debug)]
pub(super) enum Kind {
    /// A scalar that is a string whatever it says.
    Text(Range<u32>),
    /// A scalar whose type follows from what it says.
    Plain(Range<u32>),
    Sequence {
        end: usize,
    },
    Mapping {
        end: usize,
    },
    Alias {
        target: usize,
    },
}

/// A line from 1 and a character in it from 0. The parser's own offsets mix bytes and characters.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    pub(super) line: u32,
    pub(super) column: u32,
}

impl Position {
    pub(super) fn offset(self, text: &str, lines: &Lines) -> usize {
        let start = lines.start(self.line as usize).unwrap_or(text.len());
        let mut rest = text.get(start..).unwrap_or_default().chars();
        if let Some(last_skipped) = (self.column as usize).checked_sub(1) {
            rest.nth(last_skipped);
        }
        text.len() - rest.as_str().len()
    }
}

impl From<Marker> for Position {
    fn from(marker: Marker) -> Self {
        Self { line: narrow(marker.line()), column: narrow(marker.col()) }
    }
}

impl Tape {
    pub(super) fn record(text: &str, limits: &Limits) -> Result<Self, Fault> {
        let mut recorder = Recorder {
            tape: Self { tokens: Vec::new(), scalars: String::with_capacity(text.len()) },
            limits,
            open: Vec::new(),
            anchors: Vec::new(),
            aliases: 0,
            aliased_bytes: 0,
            expanded: Size::default(),
        };
        let mut parser = Parser::new_from_str(text);
        loop {
            let (event, marker) = parser.next_token().map_err(|error| Fault {
                error: invalid(format!("not valid YAML: {}", error.info())),
                position: (*error.marker()).into(),
            })?;
            if matches!(event, Event::StreamEnd) {
                return Ok(recorder.tape);
            }
            let position = marker.into();
            recorder.take(event, position).map_err(|error| Fault { error, position })?;
        }
    }

    pub(super) fn token(&self, index: usize) -> Option<&Token> {
        self.tokens.get(index)
    }

    /// The index and kind of the node that a token stands for, seen through an alias.
    pub(super) fn node(&self, index: usize) -> Option<(usize, &Kind)> {
        match self.token(index)?.kind {
            Kind::Alias { target } => Some((target, &self.token(target)?.kind)),
            ref kind => Some((index, kind)),
        }
    }

    /// The text of a scalar node, as written.
    pub(super) fn scalar(&self, index: usize) -> Option<&str> {
        match self.node(index)?.1 {
            Kind::Text(range) | Kind::Plain(range) => {
                self.scalars.get(range.start as usize..range.end as usize)
            }
            Kind::Sequence { .. } | Kind::Mapping { .. } | Kind::Alias { .. } => None,
        }
    }

    /// The items of a sequence, or the keys and values of a mapping in turn.
    pub(super) fn entries(&self, collection: usize) -> impl Iterator<Item = usize> {
        let end = self.after(collection);
        std::iter::successors(Some(collection + 1), |&index| Some(self.after(index)))
            .take_while(move |&index| index < end)
    }

    /// The keys of a mapping, each with its value.
    pub(super) fn members(&self, mapping: usize) -> impl Iterator<Item = (usize, usize)> {
        let mut entries = self.entries(mapping);
        std::iter::from_fn(move || entries.next().zip(entries.next()))
    }

    fn after(&self, index: usize) -> usize {
        match self.token(index).map(|token| &token.kind) {
            Some(Kind::Sequence { end } | Kind::Mapping { end }) => *end,
            _ => index + 1,
        }
    }
}

/// What a node amounts to once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    bytes: usize,
    height: usize,
}

struct OpenCollection {
    token: usize,
    anchor: usize,
    expanded_before: Size,
    tallest_child: usize,
}

struct Recorder<'l> {
    tape: Tape,
    limits: &'l Limits,
    open: Vec<OpenCollection>,
    /// By the parser's anchor number less one: the node's token and size, once it is complete.
    anchors: Vec<Option<(usize, Size)>>,
    aliases: usize,
    aliased_bytes: usize,
    expanded: Size,
}

impl Recorder<'_> {
    fn take(&mut self, event: Event, position: Position) -> Result<(), Error> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.scalar(&text, is_plain(style, tag.as_ref()), anchor, position)
            }
            Event::SequenceStart(anchor, _) => {
                self.start(Kind::Sequence { end: 0 }, anchor, position)
            }
            Event::MappingStart(anchor, _) => {
                self.start(Kind::Mapping { end: 0 }, anchor, position)
            }
            Event::Alias(anchor) => self.alias(anchor, position),
            Event::SequenceEnd | Event::MappingEnd => {
                self.end();
                Ok(())
            }
            Event::Nothing
            | Event::StreamStart
            | Event::StreamEnd
            | Event::DocumentStart
            | Event::DocumentEnd => Ok(()),
        }
    }

    fn scalar(
        &mut self,
        text: &str,
        plain: bool,
        anchor: usize,
        at: Position,
    ) -> Result<(), Error> {
        if plain && text.is_empty() && anchor == 0 && self.open.is_empty() {
            return Ok(()); // An empty document, such as the one after a closing `---`.
        }
        let start = narrow(self.tape.scalars.len());
        self.tape.scalars.push_str(text);
        let end = u32::try_from(self.tape.scalars.len())
            .map_err(|_| invalid("a YAML document cannot hold more than 4 GiB of text"))?;
        let size = Size { nodes: 1, bytes: text.len(), height: 0 };
        let kind = if plain { Kind::Plain(start..end) } else { Kind::Text(start..end) };
        let token = self.push(kind, size, anchor, at)?;
        self.complete(token, anchor, size);
        Ok(())
    }

    fn start(&mut self, kind: Kind, anchor: usize, at: Position) -> Result<(), Error> {
        let expanded_before = self.expanded;
        let token = self.push(kind, Size { nodes: 1, bytes: 0, height: 1 }, anchor, at)?;
        self.open.push(OpenCollection { token, anchor, expanded_before, tallest_child: 0 });
        Ok(())
    }

    fn end(&mut self) {
        let Some(collection) = self.open.pop() else { return };
        let length = self.tape.tokens.len();
        let kind = self.tape.tokens.get_mut(collection.token).map(|token| &mut token.kind);
        if let Some(Kind::Sequence { end } | Kind::Mapping { end }) = kind {
            *end = length;
        }
        let size = Size {
            nodes: self.expanded.nodes - collection.expanded_before.nodes,
            bytes: self.expanded.bytes - collection.expanded_before.bytes,
            height: collection.tallest_child + 1,
        };
        self.complete(collection.token, collection.anchor, size);
    }

    fn alias(&mut self, anchor: usize, at: Position) -> Result<(), Error> {
        let Some(&Some((target, size))) = self.anchors.get(anchor.wrapping_sub(1)) else {
            return Err(invalid("a YAML alias refers to a node that contains it"));
        };
        self.aliases += 1;
        within(
            self.aliases,
            self.limits.max_yaml_aliases,
            "the number of YAML aliases",
            "max_yaml_aliases",
        )?;
        // Few aliases of one long string stay under every count, so their bytes count too.
        self.aliased_bytes = self.aliased_bytes.saturating_add(size.bytes);
        let token = self.push(Kind::Alias { target }, size, 0, at)?;
        within(
            self.aliased_bytes,
            self.limits.max_document_bytes,
            "the size that YAML aliases expand to",
            "max_document_bytes",
        )?;
        self.complete(token, 0, size);
        Ok(())
    }

    fn push(
        &mut self,
        kind: Kind,
        size: Size,
        anchor: usize,
        position: Position,
    ) -> Result<usize, Error> {
        let token = self.tape.tokens.len();
        if token > 0 && self.open.is_empty() {
            return Err(invalid("a second YAML document starts here; only one is expected"));
        }
        if anchor > self.anchors.len() {
            within(
                anchor,
                self.limits.max_yaml_anchors,
                "the number of YAML anchors",
                "max_yaml_anchors",
            )?;
            self.anchors.resize(anchor, None);
        }
        self.expanded.nodes = self.expanded.nodes.saturating_add(size.nodes);
        self.expanded.bytes = self.expanded.bytes.saturating_add(size.bytes);
        within(
            token + 1,
            self.limits.max_yaml_nodes,
            "the number of YAML nodes",
            "max_yaml_nodes",
        )?;
        within(
            self.expanded.nodes,
            self.limits.max_yaml_expanded_nodes,
            "the number of expanded YAML nodes",
            "max_yaml_expanded_nodes",
        )?;
        let nesting = self.open.len() + size.height;
        within(nesting, self.limits.max_yaml_depth, "YAML nesting", "max_yaml_depth")?;
        if nesting > NESTING_CEILING {
            return Err(too_deep("YAML", NESTING_CEILING));
        }
        self.tape.tokens.push(Token { kind, position });
        Ok(token)
    }

    fn complete(&mut self, token: usize, anchor: usize, size: Size) {
        if let Some(slot) = self.anchors.get_mut(anchor.wrapping_sub(1)) {
            *slot = Some((token, size));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.tallest_child = parent.tallest_child.max(size.height);
        }
    }
}

/// A core tag other than `!!str` asks for a typed value; any other tag leaves the text alone.
fn is_plain(style: TScalarStyle, tag: Option<&Tag>) -> bool {
    match tag {
        Some(tag) => matches!(tag.suffix.as_str(), "null" | "bool" | "int" | "float" | "merge"),
        None => style == TScalarStyle::Plain,
    }
}

fn narrow(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}
