//! The smallest set of fields that answers, and the identifiers that tell its records apart.

use sr_model::FieldSpec;
use sr_search::language::{Role, Term};

use crate::{
    Evidence, Offer,
    words::{mentions, words},
};

/// The shallowest fields are read; a recursive schema has no end of them.
const MOST_READ: usize = 400;
/// A record without an `id` of its own is told apart by what it refers to.
const MOST_REFERENCES: usize = 3;

/// The visible fields of one endpoint, by their words.
pub(crate) struct FieldPool(Vec<Named>);

struct Named {
    field: FieldSpec,
    /// Its own name, then each alias.
    names: Vec<Vec<Term>>,
    /// The names of the fields that it lies in.
    parents: Vec<Term>,
}

/// How well a field answers; the greater the better.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Fit {
    has_evidence: bool,
    /// The part of its name that is said, in hundredths. Another word for it counts less.
    said: usize,
    /// The open words that it would answer.
    answered: usize,
    /// Each parent that the request does not mention counts against it.
    unmentioned: std::cmp::Reverse<usize>,
}

impl FieldPool {
    pub(crate) fn of(offer: &Offer<'_>) -> Self {
        let fields = offer.fields();
        let mut listed = fields.list(MOST_READ);
        let deeper = offer.endpoint.fields.keys().filter(|id| listed.iter().all(|f| f.id != **id));
        listed.extend(deeper.filter_map(|id| fields.get(id).ok()).collect::<Vec<_>>());
        Self(listed.into_iter().map(Named::new).collect())
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &FieldSpec> {
        self.0.iter().map(|named| &named.field)
    }

    /// Whether some field is called just `term`.
    pub(crate) fn has(&self, term: Term) -> bool {
        self.0.iter().any(|named| named.names.iter().any(|name| *name == [term]))
    }

    /// Picks fields until none answers another of the `open` terms, and takes those out of it.
    ///
    /// `said` is every term of the request: `order` needs no field, yet helps to find `order_date`.
    pub(crate) fn answer(
        &self,
        open: &mut Vec<Term>,
        said: &[Term],
        evidence: &Evidence,
    ) -> Vec<FieldSpec> {
        let mut chosen = Vec::<FieldSpec>::new();
        loop {
            let fits = self.0.iter().rev().filter_map(|n| Some((n.fit(open, said, evidence)?, n)));
            // `the customer's email` answers two words, so it wins over all of `customer`.
            let Some((_, named)) = fits.max_by(|a, b| a.0.cmp(&b.0)) else { return chosen };
            let (_, name) = named.best_name(open, said).unwrap_or_default();
            open.retain(|term| !mentions(name, *term) && !named.parents.contains(term));
            chosen.push(named.field.clone());
        }
    }

    /// The ids of `answering`, then the identifiers of each record on the way to them.
    pub(crate) fn with_identifiers(&self, answering: &[FieldSpec]) -> Vec<String> {
        let mut ids: Vec<_> = answering.iter().map(|field| field.id.clone()).collect();
        let records = answering.iter().flat_map(|field| {
            let ends = (0..field.path.len())
                .filter(|end| *end == 0 || field.path.get(end - 1).is_some_and(|step| step == "*"));
            ends.chain([field.path.len().saturating_sub(1)]).filter_map(|end| field.path.get(..end))
        });
        for identifier in records.flat_map(|record| self.identifiers_of(record)) {
            let is_covered = answering.iter().any(|field| identifier.path.starts_with(&field.path));
            if !is_covered && !ids.contains(&identifier.id) {
                ids.push(identifier.id.clone());
            }
        }
        ids
    }

    fn identifiers_of(&self, record: &[String]) -> Vec<&FieldSpec> {
        let members = self.all().filter(|field| {
            field.identifier && field.path.split_last().is_some_and(|(_, parent)| parent == record)
        });
        let (references, own): (Vec<_>, Vec<_>) = members.partition(|f| f.id.ends_with("_id"));
        if own.is_empty() { references.into_iter().take(MOST_REFERENCES).collect() } else { own }
    }
}

impl Named {
    fn new(field: FieldSpec) -> Self {
        let keywords = |text: &str| -> Vec<_> {
            words(text).iter().filter(|w| w.role != Role::Stop).map(|word| word.term).collect()
        };
        let (own, parents) = field.path.split_last().unzip();
        let meaning = field.semantic_id.iter().filter_map(|id| id.rsplit(['.', ':', '/']).next());
        let names = own.into_iter().chain(&field.aliases).map(String::as_str).chain(meaning);
        Self {
            names: names.map(keywords).filter(|name| !name.is_empty()).collect(),
            parents: parents.into_iter().flatten().flat_map(|step| keywords(step)).collect(),
            field,
        }
    }

    /// The name that an open term speaks of, and the part of it that is said, in hundredths.
    fn best_name(&self, open: &[Term], said: &[Term]) -> Option<(usize, &[Term])> {
        let worth = |part: &Term| match said.contains(part) {
            true => 100,
            false if said.iter().any(|term| mentions(&[*part], *term)) => 80,
            false => 0,
        };
        let asked = self.names.iter().filter(|name| open.iter().any(|term| mentions(name, *term)));
        let shares =
            asked.map(|name| (name.iter().map(worth).sum::<usize>() / name.len(), &**name));
        shares.filter(|(share, _)| *share >= 50).max_by_key(|(share, _)| *share)
    }

    fn fit(&self, open: &[Term], said: &[Term], evidence: &Evidence) -> Option<Fit> {
        let (share, name) = self.best_name(open, said)?;
        let answers = |term: &&Term| mentions(name, **term) || self.parents.contains(term);
        let unmentioned = self.parents.iter().filter(|parent| !said.contains(parent)).count();
        Some(Fit {
            has_evidence: evidence.lacking_in(&self.field).is_none(),
            said: share,
            answered: open.iter().filter(answers).count(),
            unmentioned: std::cmp::Reverse(unmentioned),
        })
    }
}
