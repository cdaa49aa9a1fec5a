//! Turns an endpoint into weighted terms (BM25F).

use sr_model::{Endpoint, EndpointSpec, ToolSpec, text::shorten};

use super::{Subject, fields::FieldReader, inputs::InputReader, subject::Wording};
use crate::{
    WordLists,
    language::{
        Action, Role, Term, Vocabulary, Word, full_names, headline, label, literal_path,
        path_segments,
    },
    rank::Links,
    weights::{WEIGHTS, Zone},
};

/// What search knows of one endpoint.
pub(crate) struct Document {
    pub(crate) endpoint: Endpoint,
    /// Sorted by term.
    pub(crate) terms: Vec<Entry>,
    /// Pairs of neighbouring terms.
    pub(crate) phrases: Vec<Term>,
    pub(crate) action: Option<Action>,
    pub(crate) subject: Subject,
    pub(crate) links: Links,
    /// How many it takes, without the pinned ones.
    pub(crate) arguments: usize,
}

/// How much an endpoint has to do with a term.
#[derive(Clone, Copy, Default)]
pub(crate) struct Weight {
    /// By its names, text and parameters.
    pub(crate) text: f32,
    /// By its output fields, which not every caller may see.
    pub(crate) fields: f32,
    /// The part of its name that the term makes up.
    pub(crate) name_share: f32,
}

/// Where in a contract a term stands.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Name = 1,
    Headline = 2,
    /// The name of an argument or of a member of one, or a value that an `enum` allows.
    Input = 4,
    /// Any other text.
    Text = 8,
}

/// A term with its weight and the bits of its places. Output fields are no place.
type Entry = (Term, Weight, u8);

const MAX_TEXT_CHARS: usize = 600;
const MAX_PARAMETERS: usize = 100;

impl Document {
    /// The weight of `term`, and the bits of its places.
    pub(crate) fn find(&self, term: Term) -> Option<(&Weight, u8)> {
        let at = self.terms.binary_search_by_key(&term, |(term, ..)| *term).ok()?;
        self.terms.get(at).map(|(_, weight, places)| (weight, *places))
    }
}

/// Lengths are set against a fixed typical one, not against the catalogue's average, so that no
/// endpoint's weights depend on another endpoint.
fn weigh(zone: Zone, words: &[Word]) -> impl Iterator<Item = (Term, f32)> {
    let length = words.iter().filter(|word| word.role != Role::Extra).count() as f32;
    let each = zone.weight / (1.0 - zone.dilution + zone.dilution * length / zone.typical_length);
    words.iter().map(move |word| (word.term, each))
}

/// Reads the endpoints of one tool.
pub(crate) struct Reader<'a> {
    vocabulary: Vocabulary,
    fields: FieldReader<'a>,
    inputs: InputReader<'a>,
    pinned: &'a [String],
    about_tool: Vec<Word>,
    user: Term,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        tool: &'a ToolSpec,
        hidden: &'a [String],
        pinned: &'a [String],
        lists: &WordLists,
    ) -> Self {
        let mut vocabulary = Vocabulary::new(lists);
        let about = format!("{} {}", tool.name(), label(tool.title()));
        Self {
            about_tool: distinct(vocabulary.keywords(&about)),
            user: lists.word("user").term,
            vocabulary,
            fields: FieldReader::new(tool.definitions(), hidden),
            inputs: InputReader::new(tool.definitions(), hidden, pinned),
            pinned,
        }
    }

    pub(crate) fn read(&mut self, endpoint: Endpoint) -> Document {
        let vocabulary = &mut self.vocabulary;
        let is_pinned = |name: &str| self.pinned.iter().any(|pin| sr_model::names::same(pin, name));
        let open =
            endpoint.parameters.iter().filter(|p| !is_pinned(&p.name) && !is_pinned(&p.wire_name));
        let open = open.filter(|p| p.location != sr_model::Location::FieldArguments);
        let parameters: Vec<_> = open.take(MAX_PARAMETERS).collect();
        let own_name = vocabulary.words(&label(&endpoint.source_name));
        let segments = segments(&endpoint, vocabulary);
        let path = segments.concat();
        let aliases = endpoint.aliases.iter().map(|alias| vocabulary.words(&label(alias)));
        let aliases: Vec<_> = aliases.collect();
        let names = || [&own_name, &path].into_iter().chain(&aliases);
        let (headline, rest) = headline(&endpoint);
        let [headline, rest] =
            [headline, rest].map(|text| vocabulary.keywords(&shorten(text, MAX_TEXT_CHARS)));
        let tags = vocabulary.recurring(&label(&endpoint.tags.join(" ")));
        let inputs = self.inputs.read(&parameters, &endpoint, vocabulary);
        let fields = self.fields.read(&endpoint, vocabulary);
        let action = Action::done_by(&endpoint, vocabulary);
        let wording = Wording {
            segments: &segments,
            name: &own_name,
            headline: &headline,
            description: &rest,
        };
        let subject = Subject::new(&endpoint, action, &wording, self.user);

        let mut terms = name_terms(&endpoint, distinct(names().flatten().copied().collect()));
        if subject.is_about_caller {
            let weight = Weight { text: WEIGHTS.zones.name.weight, ..Weight::default() };
            terms.push((Term::caller(), weight, Place::Name as u8));
        }
        let zones = &WEIGHTS.zones;
        for (zone, words, place) in [
            (zones.headline, &headline[..], Place::Headline),
            (zones.description, &rest, Place::Text),
            (zones.tags, &tags, Place::Text),
            (zones.tool, &self.about_tool, Place::Text),
            (zones.argument_names, &inputs.names, Place::Input),
            (zones.argument_text, &inputs.text, Place::Text),
            (zones.members, &inputs.members, Place::Input),
        ] {
            let entry = |(term, text)| (term, Weight { text, ..Weight::default() }, place as u8);
            terms.extend(weigh(zone, words).map(entry));
        }
        let output =
            weigh(zones.fields, &fields.top).chain(weigh(zones.nested_fields, &fields.nested));
        terms
            .extend(output.map(|(term, fields)| (term, Weight { fields, ..Weight::default() }, 0)));

        let named = if endpoint.http.is_some() { &path } else { &own_name };
        Document {
            terms: summed(terms),
            phrases: phrases(names().chain([&headline, &rest])),
            links: Links::new(&endpoint, named, &parameters, &fields.identified, vocabulary),
            arguments: parameters.len(),
            subject,
            action,
            endpoint,
        }
    }
}

/// The words of each segment of the path that has any.
fn segments(endpoint: &EndpointSpec, vocabulary: &mut Vocabulary) -> Vec<Vec<Word>> {
    let path = label(endpoint.http.as_ref().map_or("", |http| &http.path));
    let fragment = path.split_once(['?', '#']).map(|(_, fragment)| fragment);
    let literal = path_segments(&path).chain(fragment).map(literal_path);
    let mut segments = Vec::new();
    for segment in literal {
        segments.extend(segment.split('.').map(|part| vocabulary.words(part)));
    }
    segments.retain(|words| !words.is_empty());
    segments
}

/// `words` without repeats, in their order.
pub(crate) fn distinct(mut words: Vec<Word>) -> Vec<Word> {
    let mut seen = rustc_hash::FxHashSet::default();
    words.retain(|word| seen.insert(word.term));
    words
}

fn name_terms(endpoint: &Endpoint, words: Vec<Word>) -> Vec<Entry> {
    let (stops, words): (Vec<_>, Vec<_>) = words.into_iter().partition(|w| w.role == Role::Stop);
    let is_noun = |word: &Word| word.role.is_subject() || word.role == Role::Vague;
    let share = 1.0 / words.iter().filter(|word| is_noun(word)).count().max(1) as f32;
    let entry = |term, text, name_share| {
        (term, Weight { text, name_share, fields: 0.0 }, Place::Name as u8)
    };
    let zone = WEIGHTS.zones.name;
    let keywords = weigh(zone, &words).zip(&words);
    let keywords = keywords
        .map(|((term, text), word)| entry(term, text, if is_noun(word) { share } else { 0.0 }));
    // In a name such as `/me`, grammar is all there is.
    let stops = stops.iter().map(|word| entry(word.term, 1.0, 0.0));
    let whole = full_names(endpoint).map(|name| entry(Term::verbatim(&name), zone.weight, 0.0));
    keywords.chain(stops).chain(whole).collect()
}

fn summed(mut terms: Vec<Entry>) -> Vec<Entry> {
    terms.sort_by_key(|(term, ..)| *term);
    terms.dedup_by(|(term, weight, places), (kept_term, kept, kept_places)| {
        if term == kept_term {
            kept.text += weight.text;
            kept.fields += weight.fields;
            *kept_places |= *places;
        }
        term == kept_term
    });
    terms.shrink_to_fit();
    terms
}

/// The distinct pairs of neighbouring keywords in each of `texts`.
pub(crate) fn phrases<'a>(texts: impl IntoIterator<Item = &'a Vec<Word>>) -> Vec<Term> {
    let mut phrases = Vec::new();
    for words in texts {
        let spoken = words.iter().filter(|word| !matches!(word.role, Role::Stop | Role::Extra));
        let pairs = spoken.clone().zip(spoken.skip(1));
        phrases.extend(pairs.map(|(first, second)| first.term.followed_by(second.term)));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    phrases.retain(|phrase| seen.insert(*phrase));
    phrases
}
