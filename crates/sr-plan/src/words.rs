//! The words in which an endpoint speaks of itself.

use sr_model::text::shorten;
use sr_search::language::{Role, Term, Vocabulary, Word, WordLists, headline, label, literal_path};

use crate::Offer;

const MAX_TEXT_CHARS: usize = 600;

/// The terms of one endpoint, apart from its fields.
pub(crate) struct Wording {
    /// Of its name, path and aliases.
    pub(crate) name: Vec<Term>,
    /// The nouns of its path's last literal segment, or else of its name.
    pub(crate) resource: Vec<Term>,
    pub(crate) headline: Vec<Term>,
    /// Of its description, its source's name and its parameters' names.
    pub(crate) rest: Vec<Term>,
    /// The first of its name and of its headline, which is where a verb would stand.
    pub(crate) openings: Vec<Term>,
}

impl Wording {
    pub(crate) fn of(offer: &Offer<'_>) -> Self {
        let endpoint = &offer.endpoint;
        let path = endpoint.http.iter().map(|http| literal_path(&http.path));
        let names = path.chain(endpoint.aliases.iter().cloned());
        let (headline, description) = headline(endpoint);
        let [own, headline] = [&endpoint.source_name, headline].map(terms);
        let parameters = offer.parameters().map(|parameter| parameter.wire_name.as_str());
        let mut rest: Vec<_> = parameters.chain([endpoint.tool().name()]).flat_map(terms).collect();
        let description = Vocabulary::default().words(&shorten(description, MAX_TEXT_CHARS));
        rest.extend(description.iter().map(|word| word.term));
        let segments = endpoint.http.iter().flat_map(|http| http.path.rsplit('/'));
        let nouns = |text: &str| -> Vec<_> {
            words(text).iter().filter(|word| word.role.is_subject()).map(|word| word.term).collect()
        };
        let mut resources = segments.filter(|segment| !segment.contains('{')).map(nouns);
        Self {
            resource: resources
                .find(|nouns| !nouns.is_empty())
                .unwrap_or_else(|| nouns(&endpoint.source_name)),
            openings: own.first().into_iter().chain(headline.first()).copied().collect(),
            name: names.flat_map(|name| terms(&name)).chain(own).collect(),
            headline,
            rest,
        }
    }

    /// Whether its name or its headline has `term`, or a word for the same.
    pub(crate) fn is_about(&self, term: Term) -> bool {
        mentions(&self.name, term) || mentions(&self.headline, term)
    }

    /// Whether any of its text has `term`, or a word for the same.
    pub(crate) fn knows(&self, term: Term) -> bool {
        self.is_about(term) || mentions(&self.rest, term)
    }
}

/// The words of a name or a short text, each once in each place.
pub(crate) fn words(text: &str) -> Vec<Word> {
    let mut words = Vocabulary::default().words(&label(text));
    words.retain(|word| word.role != Role::Extra);
    words
}

pub(crate) fn terms(text: &str) -> Vec<Term> {
    words(text).iter().map(|word| word.term).collect()
}

/// Whether `terms` hold `said`, or a word of the thesaurus for it.
pub(crate) fn mentions(terms: &[Term], said: Term) -> bool {
    terms.contains(&said)
        || WordLists::default().synonyms(said).iter().any(|other| terms.contains(other))
}
