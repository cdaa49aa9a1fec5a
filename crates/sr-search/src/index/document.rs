//! Turns an endpoint into weighted terms (BM25F).

use serde_json::Value;
use sr_model::{Endpoint, EndpointSpec, ParameterSpec, ToolSpec, text::shorten};

use super::fields::FieldReader;
use crate::{
    language::{
        Action, Role, Term, Vocabulary, Word, choices, full_names, headline, label, literal_path,
    },
    rank::Links,
};

/// What search knows of one endpoint.
pub(crate) struct Document {
    pub(crate) endpoint: Endpoint,
    /// Sorted by term.
    pub(crate) terms: Vec<(Term, Weight)>,
    /// Pairs of neighbouring terms.
    pub(crate) phrases: Vec<Term>,
    pub(crate) action: Option<Action>,
    pub(crate) links: Links,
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

/// One part of a contract. Lengths are set against a fixed typical one, not against the
/// catalogue's average, so that no endpoint's weights depend on another endpoint.
struct Zone {
    weight: f32,
    typical_length: f32,
    /// BM25's `b`: how much a longer text dilutes each word.
    dilution: f32,
}

const NAME: Zone = Zone { weight: 2.7, typical_length: 4.5, dilution: 0.5 };

const HEADLINE: Zone = Zone { weight: 1.2, typical_length: 13.0, dilution: 0.4 };
const DESCRIPTION: Zone = Zone { weight: 0.7, typical_length: 15.0, dilution: 0.6 };
const TAGS: Zone = Zone { weight: 0.8, typical_length: 2.0, dilution: 0.4 };
const TOOL: Zone = Zone { weight: 0.6, typical_length: 3.0, dilution: 0.6 };
const PARAMETER_NAMES: Zone = Zone { weight: 0.7, typical_length: 6.0, dilution: 0.6 };
const PARAMETER_TEXT: Zone = Zone { weight: 0.5, typical_length: 20.0, dilution: 0.6 };
const FIELDS: Zone = Zone { weight: 0.4, typical_length: 12.0, dilution: 0.6 };
const NESTED_FIELDS: Zone = Zone { weight: 0.2, typical_length: 25.0, dilution: 0.6 };

const MAX_TEXT_CHARS: usize = 600;
const MAX_PARAMETERS: usize = 100;
const MAX_CHOICES: usize = 20;

impl Zone {
    fn weigh<'w>(&self, words: &'w [Word]) -> impl Iterator<Item = (Term, f32)> + use<'w> {
        let length = words.iter().filter(|word| word.role != Role::Extra).count() as f32;
        let norm = 1.0 - self.dilution + self.dilution * length / self.typical_length;
        let each = self.weight / norm;
        words.iter().map(move |word| (word.term, each))
    }
}

/// Reads the endpoints of one tool.
pub(crate) struct Reader<'a> {
    vocabulary: Vocabulary,
    fields: FieldReader<'a>,
    pinned: &'a [String],
    about_tool: Vec<Word>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(tool: &'a ToolSpec, hidden: &'a [String], pinned: &'a [String]) -> Self {
        let mut vocabulary = Vocabulary::default();
        let about = format!("{} {}", tool.name(), label(tool.title()));
        let about_tool = distinct(vocabulary.keywords(&about));
        Self {
            vocabulary,
            fields: FieldReader::new(tool.definitions(), hidden),
            pinned,
            about_tool,
        }
    }

    pub(crate) fn read(&mut self, endpoint: Endpoint) -> Document {
        let vocabulary = &mut self.vocabulary;
        let open = endpoint.parameters.iter().filter(|p| !self.pinned.contains(&p.name));
        let parameters: Vec<_> = open.take(MAX_PARAMETERS).collect();
        let names =
            names(&endpoint).map(|name| vocabulary.words(&label(&name))).collect::<Vec<_>>();
        let (headline, rest) = headline(&endpoint);
        let [headline, rest] =
            [headline, rest].map(|text| vocabulary.keywords(&shorten(text, MAX_TEXT_CHARS)));
        let tags = vocabulary.keywords(&label(&endpoint.tags.join(" ")));
        let (parameter_names, parameter_text) = parameter_words(&parameters, &endpoint, vocabulary);
        let fields = self.fields.read(&endpoint, vocabulary);

        let action = Action::done_by(&endpoint, vocabulary);
        let mut terms = name_terms(&endpoint, distinct(names.concat()));

        let text = [
            (HEADLINE, &headline),
            (DESCRIPTION, &rest),
            (TAGS, &tags),
            (TOOL, &self.about_tool),
            (PARAMETER_NAMES, &parameter_names),
            (PARAMETER_TEXT, &parameter_text),
        ];
        let text = text.iter().flat_map(|(zone, words)| zone.weigh(words));
        terms.extend(text.map(|(term, text)| (term, Weight { text, ..Weight::default() })));
        let output = FIELDS.weigh(&fields.top).chain(NESTED_FIELDS.weigh(&fields.nested));
        terms.extend(output.map(|(term, fields)| (term, Weight { fields, ..Weight::default() })));

        Document {
            terms: summed(terms),
            phrases: phrases(names.iter().chain([&headline, &rest])),
            links: Links::new(&endpoint, &parameters, &fields.identified, vocabulary),
            action,
            endpoint,
        }
    }
}

/// `words` without repeats, in their order.
pub(crate) fn distinct(mut words: Vec<Word>) -> Vec<Word> {
    let mut seen = rustc_hash::FxHashSet::default();
    words.retain(|word| seen.insert(word.term));
    words
}

fn names(endpoint: &EndpointSpec) -> impl Iterator<Item = String> {
    let path = endpoint.http.iter().map(|http| literal_path(&http.path));
    [endpoint.source_name.clone()].into_iter().chain(path).chain(endpoint.aliases.iter().cloned())
}

fn name_terms(endpoint: &Endpoint, words: Vec<Word>) -> Vec<(Term, Weight)> {
    let (stops, words): (Vec<_>, Vec<_>) = words.into_iter().partition(|w| w.role == Role::Stop);
    let is_noun = |word: &Word| word.role.is_subject() || word.role == Role::Vague;
    let share = 1.0 / words.iter().filter(|word| is_noun(word)).count().max(1) as f32;
    let weight = |text, name_share| Weight { text, name_share, fields: 0.0 };
    let keywords = NAME.weigh(&words).zip(&words);
    let keywords = keywords
        .map(|((term, text), word)| (term, weight(text, if is_noun(word) { share } else { 0.0 })));
    // In a name such as `/me`, grammar is all there is.
    let stops = stops.iter().map(|word| (word.term, weight(1.0, 0.0)));
    let whole = full_names(endpoint).map(|name| (Term::verbatim(&name), weight(NAME.weight, 0.0)));
    keywords.chain(stops).chain(whole).collect()
}

/// The words of the parameters' names, and those of their descriptions and choices.
fn parameter_words(
    parameters: &[&ParameterSpec],
    endpoint: &Endpoint,
    vocabulary: &mut Vocabulary,
) -> (Vec<Word>, Vec<Word>) {
    let (mut names, mut text) = (Vec::new(), Vec::new());
    for parameter in parameters {
        names.extend_from_slice(&vocabulary.recurring(&label(&parameter.wire_name)));
        let choices = choices(parameter, endpoint).iter().filter_map(Value::as_str);
        for words in [parameter.description.as_str()].into_iter().chain(choices.take(MAX_CHOICES)) {
            text.extend_from_slice(&vocabulary.recurring(&label(words)));
        }
    }
    (names, text)
}

fn summed(mut terms: Vec<(Term, Weight)>) -> Vec<(Term, Weight)> {
    terms.sort_by_key(|(term, _)| *term);
    terms.dedup_by(|(term, weight), (kept_term, kept)| {
        if term == kept_term {
            kept.text += weight.text;
            kept.fields += weight.fields;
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
