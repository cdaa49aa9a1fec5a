//! Measures the signals of the candidates for one part of a request.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    Request, Signals,
    lexical::{Lexical, importance},
    part::{Intent, Part},
};
use crate::{
    index::{Document, Kind, Place, Scope, Subject},
    language::{Action, Mark, Term},
};

const TITLE: u8 = Place::Name as u8 | Place::Headline as u8;
/// Bounds on what a contract can gain or lose by its size alone.
const MOST_DEPTH: usize = 6;
const MOST_DESCRIPTION: usize = 2000;
const MOST_ARGUMENTS: usize = 30;

pub(super) struct Judge<'a> {
    scope: &'a Scope<'a>,
    request: &'a Request,
    part: &'a Part,
    /// The request's words without its verb, each with its share of them all.
    shares: Vec<(Term, f32)>,
    /// How surely the request says a term, itself or by another word.
    said: FxHashMap<Term, f32>,
    /// By a tool's first id: how many visible endpoints it has, or how many of them have a term.
    counts: FxHashMap<(usize, Option<Term>), f32>,
    collections: FxHashMap<Term, f32>,
}

/// How surely an endpoint has one word of the request, in each place.
#[derive(Default)]
struct Found {
    title: f32,
    input: f32,
    text: f32,
    output: f32,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        scope: &'a Scope<'a>,
        request: &'a Request,
        lexical: &Lexical<'_>,
        part: &'a Part,
    ) -> Self {
        let (mut shares, mut said) = (Vec::new(), FxHashMap::<_, f32>::default());
        for word in &part.words {
            let terms = || [(word.term, 1.0)].into_iter().chain(request.alternatives(word.term));
            for (term, worth) in terms() {
                said.entry(term).and_modify(|kept| *kept = kept.max(worth)).or_insert(worth);
            }
            let is_verb = part.verb.is_some_and(|verb| verb.term == word.term);
            if let Some((known, _)) = terms().find(|(term, _)| !is_verb && scope.knows(*term)) {
                shares.push((word.term, importance(word.role) * lexical.rarity(known).sqrt()));
            }
        }
        let sum: f32 = shares.iter().map(|(_, share)| share).sum();
        shares.iter_mut().for_each(|(_, share)| *share /= sum.max(0.5));
        Self {
            scope,
            request,
            part,
            shares,
            said,
            counts: FxHashMap::default(),
            collections: FxHashMap::default(),
        }
    }

    /// The signals of the endpoint `id`, whose lexical score is this part of the best.
    pub(super) fn signals(&mut self, id: usize, score: f32) -> Option<Signals> {
        let document = self.scope.document(id)?;
        let mut signals = Signals { log_score: score.ln(), score, ..Signals::default() };
        self.coverage(id, document, &mut signals);
        self.unsaid(&self.scope.siblings(id), &document.subject, &mut signals);
        self.action(id, document, &mut signals);
        self.nouns(&document.subject, &mut signals);
        self.centrality(document, &mut signals);
        Some(signals)
    }

    /// How much of the request the endpoint has.
    fn coverage(&self, id: usize, document: &Document, signals: &mut Signals) {
        let is_change = self.part.intent.is_change();
        for &(term, share) in &self.shares {
            let Found { title, input, text, output } = self.find(id, document, term);
            signals.covered += share * text;
            signals.covered_by_title += share * title;
            signals.written += share * (input - title).max(0.0) * one_if(is_change);
            signals.returned += share * (output - text).max(0.0) * one_if(!is_change);
        }
    }

    /// How much of the endpoint the request leaves unsaid.
    fn unsaid(&mut self, tool: &Range<usize>, subject: &Subject, signals: &mut Signals) {
        let said: f32 = subject.resource.iter().map(|term| self.says(*term)).sum();
        signals.resource_said = said / subject.resource.len().max(1) as f32;
        let mut unsaid = |terms: &[Term]| {
            let rare = |term: &Term| (1.0 - self.says(*term)) * self.rarity(tool, *term);
            terms.iter().map(rare).sum::<f32>().ln_1p()
        };
        let nouns = subject.headline.iter().filter(|word| word.role.is_subject());
        signals.resource_unsaid = unsaid(&subject.resource);
        signals.parents_unsaid = unsaid(&subject.parents);
        signals.name_unsaid = unsaid(&subject.name);
        signals.headline_unsaid = unsaid(&Vec::from_iter(nouns.map(|word| word.term)));
        signals.verb_unsaid = subject.own_verb.map_or(0.0, |term| 1.0 - self.says(term));
        let parents = subject.parents.iter().map(|term| 1.0 - self.says(*term));
        signals.steps_unsaid = parents.sum::<f32>().ln_1p();
        signals.marginal = subject.marginal.map_or(0.0, |term| 1.0 - self.says(term));
    }

    /// Whether the endpoint does what the request asks.
    fn action(&self, id: usize, document: &Document, signals: &mut Signals) {
        let (intent, subject) = (self.part.intent, &document.subject);
        let is = |kind| subject.kind == Some(kind);
        let asks = |action| intent == Intent::Do(action);
        let (reads, is_command) = (is(Kind::List) || is(Kind::Get), intent == Intent::Command);
        if let Some(verb) = self.part.verb {
            let found = self.find(id, document, verb.term);
            signals.verb_in_title = found.title;
            signals.verb_is_written = found.text * one_if(is_command && is(Kind::Update));
        }
        signals.reads = one_if(asks(Action::Read) && reads);
        signals.creates = one_if(asks(Action::Create) && is(Kind::Create));
        signals.updates = one_if(asks(Action::Update) && is(Kind::Update));
        signals.deletes = one_if(asks(Action::Delete) && is(Kind::Delete));
        signals.writes = one_if(intent.is_change() && subject.kind.is_some() && !reads);
        signals.command_special = one_if(is_command && is(Kind::Special));
        signals.command_create = one_if(is_command && is(Kind::Create));
        if subject.is_record {
            signals.plain_update = signals.resource_said * one_if(self.updates(subject));
            signals.plain_delete = signals.resource_said * signals.deletes;
        }
    }

    /// Whether it does that to the things that the request names.
    fn nouns(&self, subject: &Subject, signals: &mut Signals) {
        let Part { intent, object, places, is_definite, .. } = self.part;
        let (is, is_command) = (|kind| subject.kind == Some(kind), *intent == Intent::Command);
        let resource = subject.resource.last().map_or(&[][..], std::slice::from_ref);
        for place in places {
            let as_resource = self.among(place.term, resource);
            signals.place_is_parent +=
                self.among(place.term, &subject.parents) / places.len() as f32;
            signals.place_is_made += as_resource * one_if(is(Kind::Create) || is(Kind::Delete));
        }
        if let Some(object) = object {
            let exists = *is_definite || is_command;
            signals.object_is_resource = self.among(object.term, resource);
            signals.object_is_parent =
                self.among(object.term, &subject.parents) * one_if(is_command);
            signals.makes_definite =
                signals.object_is_resource * one_if(exists && is(Kind::Create));
            signals.plural_list =
                one_if(!intent.is_change() && object.is(Mark::Plural) && is(Kind::List));
        }
        signals.mine = self.says(Term::caller()) * one_if(subject.is_about_caller);
        signals.identified = one_if(self.request.has_identifier && subject.is_record);
    }

    /// How central the endpoint is to its source.
    fn centrality(&mut self, document: &Document, signals: &mut Signals) {
        let Document { subject, endpoint, .. } = document;
        signals.root_size = self.size(subject.collections.first());
        if subject.is_record && self.updates(subject) {
            signals.central_update = self.size(subject.collections.last());
        }
        signals.depth = subject.collections.len().min(MOST_DEPTH) as f32;
        signals.described =
            (endpoint.description.len().min(MOST_DESCRIPTION) as f32 / 100.0).ln_1p();
        signals.arguments = (document.arguments.min(MOST_ARGUMENTS) as f32).ln_1p();
    }

    /// Whether an update may be what is asked for, and the endpoint is one.
    fn updates(&self, subject: &Subject) -> bool {
        matches!(self.part.intent, Intent::Command | Intent::Do(Action::Update))
            && subject.kind == Some(Kind::Update)
    }

    /// The logarithm of the number of visible endpoints in a collection.
    fn size(&mut self, collection: Option<&Term>) -> f32 {
        let Some(&collection) = collection else { return 0.0 };
        let count = || (self.scope.having_phrase(collection).count() as f32).ln();
        *self.collections.entry(collection).or_insert_with(count)
    }

    fn find(&self, id: usize, document: &Document, word: Term) -> Found {
        let mut found = Found::default();
        for (term, worth) in [(word, 1.0)].into_iter().chain(self.request.alternatives(word)) {
            let Some((weight, places)) = document.find(term) else { continue };
            let raise = |kept: &mut f32, is_there| *kept = kept.max(worth * one_if(is_there));
            raise(&mut found.title, places & TITLE != 0);
            raise(&mut found.input, places & Place::Input as u8 != 0);
            raise(&mut found.text, places != 0);
            raise(&mut found.output, weight.fields > 0.0 && self.scope.shows_fields(id));
        }
        found
    }

    /// How surely one of `terms` stands for `word`.
    fn among(&self, word: Term, terms: &[Term]) -> f32 {
        let all = [(word, 1.0)].into_iter().chain(self.request.alternatives(word));
        all.filter(|(term, _)| terms.contains(term)).map(|(_, worth)| worth).fold(0.0, f32::max)
    }

    fn says(&self, term: Term) -> f32 {
        self.said.get(&term).copied().unwrap_or(0.0)
    }

    /// How rare a term is in a tool, from 0 (everywhere) to 1.
    fn rarity(&mut self, tool: &Range<usize>, term: Term) -> f32 {
        1.0 - self.count(tool, Some(term)).max(1.0).ln() / self.count(tool, None).max(16.0).ln()
    }

    fn count(&mut self, tool: &Range<usize>, term: Option<Term>) -> f32 {
        *self.counts.entry((tool.start, term)).or_insert_with(|| match term {
            Some(term) => self.scope.spread_in(tool, term),
            None => self.scope.count(tool.clone()) as f32,
        })
    }
}

fn one_if(holds: bool) -> f32 {
    f32::from(holds)
}
