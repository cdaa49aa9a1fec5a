//! What one endpoint would make of one clause.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use sr_model::{Effect, FieldSpec};
use sr_search::language::{Role, Term};

use crate::{
    Evidence, Offer, PlanRequest, PlannedCall,
    arguments::{Claim, claims},
    clause::Clause,
    fields::FieldPool,
    token::Token,
    words::{Wording, mentions, terms},
};

/// An endpoint with the arguments and fields that a clause gives it.
pub(crate) struct Draft<'a> {
    pub(crate) offer: Offer<'a>,
    pub(crate) wording: Wording,
    pub(crate) pool: FieldPool,
    /// The arguments of each call. There are several for `orders 7 and 8`.
    pub(crate) arguments: Vec<Map<String, Value>>,
    /// The fields that the clause asks for; none if it asks for everything.
    pub(crate) answering: Vec<FieldSpec>,
    /// The values that nothing takes.
    pub(crate) unused: Vec<String>,
    /// The words that neither the endpoint's text, an argument nor a field accounts for.
    pub(crate) unexplained: Vec<String>,
    /// The words that no argument takes and that are not in its name or headline.
    pub(crate) unnamed: Vec<String>,
    /// The part of the clause's words that its name, an argument or a field accounts for.
    pub(crate) coverage: f64,
    pub(crate) reasons: Vec<String>,
}

impl<'a> Draft<'a> {
    /// `other_names` are the terms in the names of the other endpoints under consideration.
    pub(crate) fn new(
        offer: Offer<'a>,
        clause: &Clause,
        request: &PlanRequest,
        other_names: &[Term],
    ) -> Self {
        let (wording, pool) = (Wording::of(&offer), FieldPool::of(&offer));
        let is_known =
            |term| pool.has(term) || wording.is_about(term) || other_names.contains(&term);
        let claims = claims(clause, &offer, &wording, &|term| pool.has(term), &is_known);
        let mut draft = Self {
            offer,
            wording,
            pool,
            arguments: vec![Map::new()],
            answering: Vec::new(),
            unused: Vec::new(),
            unexplained: Vec::new(),
            unnamed: Vec::new(),
            coverage: 0.0,
            reasons: Vec::new(),
        };
        let taken = draft.take_arguments(clause, &claims, request);
        draft.take_fields(clause, &taken, &request.evidence);
        draft.unnamed = draft.unnamed_words(clause, &taken);
        let ids: Vec<_> = draft.answering.iter().map(|field| format!("`{}`", field.id)).collect();
        draft
            .reasons
            .extend((!ids.is_empty()).then(|| format!("the request asks for {}", ids.join(", "))));
        draft
    }

    /// Replaces the arguments and the reasons with those of a model.
    pub(crate) fn with_arguments(
        mut self,
        arguments: Map<String, Value>,
        reasons: Vec<String>,
    ) -> Self {
        (self.arguments, self.reasons) = (vec![arguments], reasons);
        self.unused.clear();
        self.unexplained.clear();
        self
    }

    pub(crate) fn missing(&self) -> usize {
        let is_given = |name: &str| self.arguments.iter().all(|call| call.contains_key(name));
        self.offer.parameters().filter(|p| p.required && !is_given(&p.name)).count()
    }

    pub(crate) fn calls(&self, evidence: &Evidence) -> Vec<PlannedCall> {
        let mut reasons = self.reasons.clone();
        let evidenced = self.answering.iter().filter(|_| evidence.is_demanded());
        reasons.extend(evidenced.filter_map(Evidence::declared_by));
        reasons.extend(self.unused.iter().map(|value| format!("no argument takes {value}")));
        reasons.extend(
            self.unexplained.iter().map(|word| format!("nothing in it stands for `{word}`")),
        );
        let fields = self.pool.with_identifiers(&self.answering);
        let call = |arguments: &Map<_, _>| PlannedCall {
            fields: fields.clone(),
            reasons: reasons.clone(),
            ..self.offer.call(arguments.clone())
        };
        self.arguments.iter().map(call).collect()
    }

    /// Settles the claims and the caller's arguments, and returns the places of the tokens used.
    fn take_arguments(
        &mut self,
        clause: &Clause,
        claims: &[Claim],
        request: &PlanRequest,
    ) -> BTreeSet<usize> {
        let (given, mut taken) = (request.given_to(&self.offer), BTreeSet::new());
        let names: Vec<_> = self.offer.parameters().map(|p| p.name.clone()).collect();
        for name in names {
            let own: Vec<_> = claims.iter().filter(|claim| claim.name == name).collect();
            let places: BTreeSet<_> = own.iter().flat_map(|claim| claim.places.clone()).collect();
            let (values, reason) = match given.get(&name) {
                Some(value) => (vec![value.clone()], format!("`{name}` is given")),
                None => {
                    let said = places.iter().filter_map(|place| clause.tokens.get(*place));
                    let said = said.map(Token::written).collect::<Vec<_>>().join(" ");
                    (self.settle(&name, &own), format!("`{name}` is taken from `{said}`"))
                }
            };
            if values.is_empty() {
                continue;
            }
            let calls = std::mem::take(&mut self.arguments).into_iter();
            let each = calls.flat_map(|call| values.iter().map(move |value| (call.clone(), value)));
            for (mut call, value) in each {
                call.insert(name.clone(), value.clone());
                self.arguments.push(call);
            }
            self.reasons.push(reason);
            taken.extend(places);
        }
        taken
    }

    /// The value of a parameter for each call. Several make a list, or else several reads.
    fn settle(&self, name: &str, claims: &[&Claim]) -> Vec<Value> {
        let mut values = Vec::new();
        for claim in claims {
            values.extend((!values.contains(&claim.value)).then(|| claim.value.clone()));
        }
        if values.len() < 2 {
            return values;
        }
        let list: Value = values.iter().filter_map(Value::as_array).flatten().cloned().collect();
        if values.iter().all(Value::is_array) && self.offer.check(name, &list).is_ok() {
            return vec![list];
        }
        let may_repeat =
            self.offer.endpoint.effect == Effect::ReadOnly && self.arguments.len() == 1;
        if may_repeat { values } else { Vec::new() }
    }

    fn unnamed_words(&self, clause: &Clause, taken: &BTreeSet<usize>) -> Vec<String> {
        let filled = self.arguments.iter().flat_map(Map::keys).map(String::as_str);
        let own: Vec<_> =
            filled.chain([self.offer.endpoint.tool().name()]).flat_map(terms).collect();
        let is_named = |term| {
            self.wording.is_about(term) || own.contains(&term) || clause.intent.verb() == Some(term)
        };
        let free = clause.tokens.iter().enumerate().filter(|(place, _)| !taken.contains(place));
        let unnamed = free.filter(|(_, token)| !token.subjects().all(is_named));
        unnamed.map(|(_, token)| token.text.clone()).collect()
    }

    fn take_fields(&mut self, clause: &Clause, taken: &BTreeSet<usize>, evidence: &Evidence) {
        let free = || clause.tokens.iter().enumerate().filter(|(place, _)| !taken.contains(place));
        let said: Vec<_> = clause.tokens.iter().flat_map(Token::terms).collect();
        let verb = clause.tokens.iter().position(|token| !token.is_grammar());
        let is_verb = |token: &Token| {
            clause.intent.is_write() || token.words.iter().all(|w| matches!(w.role, Role::Verb(_)))
        };
        let verb = verb.filter(|place| {
            clause.intent.is_stated() && clause.tokens.get(*place).is_some_and(is_verb)
        });
        let words = free().filter(|(place, _)| Some(*place) != verb).flat_map(|(_, t)| &t.words);
        let words = words.filter(|word| !matches!(word.role, Role::Stop | Role::Number));
        let asked: Vec<_> = words.filter(|w| w.role != Role::Vague).map(|word| word.term).collect();
        let mut open = asked.clone();
        // `temperature` stands for a name's `weather` only if no field is called so.
        let name = &self.wording.name;
        open.retain(|t| !name.contains(t) && (!mentions(name, *t) || self.pool.has(*t)));
        // A write answers with what it made, whatever the command said about it.
        if !clause.intent.is_write() {
            self.answering = self.pool.answer(&mut open, &said, evidence);
        }
        // In `orders that are not shipped`, the field is a filter that the reader must apply.
        if clause.tokens.iter().any(Token::is_caveat) {
            self.answering.clear();
        }
        let subjects = clause.tokens.iter().flat_map(Token::subjects).count().max(1);
        let left = free().flat_map(|(_, token)| token.subjects()).filter(|t| open.contains(t));
        self.coverage = 1.0 - left.count() as f64 / subjects as f64;

        for (place, token) in free() {
            let is_foreign = |term| open.contains(&term) && !self.wording.knows(term);
            let is_foreign = token.subjects().any(is_foreign);
            if token.is_value() && (is_foreign || token.subjects().next().is_none()) {
                self.unused.push(token.written());
            } else if is_foreign {
                self.unexplained.push(token.text.clone());
            }
            // One item of a list matches no field's name, and may be in any of them.
            let is_unanswered = !token.is_value() && token.subjects().any(|t| open.contains(&t));
            if is_unanswered && clause.is_listed_at(place) && !evidence.is_demanded() {
                self.answering.clear();
            }
        }
        if self.answering.is_empty() && evidence.is_demanded() {
            self.answering = self.pool.answer(&mut asked.clone(), &said, evidence);
        }
        if self.answering.is_empty() && evidence.is_demanded() && open.is_empty() {
            let meets = |field: &&FieldSpec| evidence.check(std::slice::from_ref(field)).is_ok();
            self.answering = self.pool.all().filter(meets).cloned().collect();
        }
    }
}
