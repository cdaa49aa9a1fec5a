//! Takes arguments from a clause, where the schema leaves one way to read them.
//!
//! A value that two parameters could take is left alone, and so is a parameter that two unlabelled
//! values could fill. The plan then names the argument as missing.

use std::collections::BTreeSet;

use serde_json::Value;
use sr_model::{Effect, Location};
use sr_search::language::{Term, choices, spelled_out};

use crate::lists::is_listed;
use crate::{
    Offer,
    clause::Clause,
    cues::{Cues, Label},
    token::{Shape, Token},
    words::{Wording, mentions, terms},
};

const MOST_PARAMETERS: usize = 100;
const MOST_CHOICES: usize = 300;

/// A value for a parameter, and the tokens that say so.
pub(crate) struct Claim {
    pub(crate) name: String,
    pub(crate) value: Value,
    pub(crate) places: std::ops::Range<usize>,
}

/// Every value that the clause gives for the offer's parameters. One may get several.
///
/// A word that `is_field` is no unlabelled choice, and one that `is_known` is no plain value.
pub(crate) fn claims(
    clause: &Clause,
    offer: &Offer<'_>,
    wording: &Wording,
    is_field: &dyn Fn(Term) -> bool,
    is_known: &dyn Fn(Term) -> bool,
) -> Vec<Claim> {
    let open = offer.parameters().filter(|p| p.blocked.is_none()).take(MOST_PARAMETERS);
    let cues: Vec<_> = open.map(|parameter| Cues::new(parameter, &offer.endpoint)).collect();
    let mut reader =
        Reader { clause, offer, wording, cues: &cues, claims: Vec::new(), taken: BTreeSet::new() };
    let places = || (0..clause.tokens.len()).filter(|place| !clause.has_caveat_before(*place));
    places().for_each(|place| _ = reader.assigned(place));
    places().for_each(|place| _ = reader.path_pair(place));
    places().for_each(|place| _ = reader.labelled(place, is_known));
    places().for_each(|place| _ = reader.count(place));
    places().for_each(|place| _ = reader.choice(place, is_field));
    reader.sole_values(&places().collect::<Vec<_>>());
    places().for_each(|place| _ = reader.search_text(place));
    reader.claims
}

struct Reader<'a> {
    clause: &'a Clause,
    offer: &'a Offer<'a>,
    wording: &'a Wording,
    cues: &'a [Cues<'a>],
    claims: Vec<Claim>,
    taken: BTreeSet<usize>,
}

impl<'a> Reader<'a> {
    /// `status=open`
    fn assigned(&mut self, place: usize) -> Option<()> {
        let token = self.free(place)?;
        let Shape::Assigned(name) = &token.shape else { return None };
        let cues = self.cues.iter().find(|cues| cues.parameter.name == *name)?;
        self.claim(cues, self.value(cues, token)?, place..place + 1);
        Some(())
    }

    /// `ada/notes`, for `/{owner}/{repo}`
    fn path_pair(&mut self, place: usize) -> Option<()> {
        let token = self.free(place).filter(|token| token.shape == Shape::Code)?;
        let (left, right) = token.text.split_once('/').filter(|(_, r)| !r.contains('/'))?;
        let path = &self.offer.endpoint.http.as_ref()?.path;
        let in_path = || self.cues.iter().filter(|cues| cues.parameter.location == Location::Path);
        let pairs = in_path().flat_map(|first| in_path().map(move |second| [first, second]));
        let pair = only(pairs.filter(|[first, second]| {
            let names = [first, second].map(|cues| &cues.parameter.wire_name);
            path.contains(&format!("{{{}}}/{{{}}}", names[0], names[1]))
        }))?;
        let values = [self.accepted(pair[0], left)?, self.accepted(pair[1], right)?];
        for (cues, value) in pair.into_iter().zip(values) {
            self.claim(cues, value, place..place + 1);
        }
        Some(())
    }

    /// `order 7`, `title "Dune"`, `user ada`, and the further items of `orders 7, 8 and 9`
    fn labelled(&mut self, place: usize, is_known: &dyn Fn(Term) -> bool) -> Option<()> {
        // In `refund half of it`, the opening word is the verb and so labels nothing.
        let before = self.clause.tokens.iter().take(place).filter(|token| !token.is_grammar());
        let follows_verb = self.writes() && before.count() == 1;
        let token = self.free(place).filter(|_| !follows_verb)?;
        let label = Label::before(&self.clause.tokens, place);
        let is_plain_value = |cues: &Cues<'_>| {
            let next = self.clause.tokens.get(place + 1);
            cues.parameter.location == Location::Path
                && token.subjects().count() == token.words.len()
                && !token.terms().any(is_known)
                && next.is_none_or(|next| next.after_break || next.is_grammar())
        };
        let fitting = self.cues.iter().filter_map(|cues| {
            let fit = cues.fit(&label).filter(|_| self.is_value(token) || is_plain_value(cues))?;
            Some((fit, cues, self.value(cues, token)?))
        });
        let fitting: Vec<_> = fitting.collect();
        let best = fitting.iter().map(|(fit, ..)| *fit).max()?;
        let (_, cues, value) = only(fitting.into_iter().filter(|(fit, ..)| *fit == best))?;
        self.claim(cues, value, self.start_of_label(cues, &label, place)..place + 1);
        for next in place + 1.. {
            let is_item = |item: &&Token| item.after_break && item.shape == token.shape;
            let item = self.free(next).filter(is_item).filter(|item| item.is_value())?;
            self.claim(cues, self.value(cues, item)?, next..next + 1);
        }
        Some(())
    }

    /// `first 5` and `5 orders`, for `limit`
    fn count(&mut self, place: usize) -> Option<()> {
        let token = self.free(place).filter(|token| token.shape == Shape::Number)?;
        let before = place.checked_sub(1).and_then(|before| self.clause.tokens.get(before));
        let is_first = before.is_some_and(|before| before.is("leading"));
        let mut after = self.clause.tokens.iter().skip(place + 1).take(2).flat_map(Token::subjects);
        let is_counted = before.is_none_or(|before| before.subjects().next().is_none())
            && after.any(|term| self.wording.name.contains(&term));
        let is_limit = |cues: &&Cues<'_>| {
            is_listed("limit", &spelled_out(&cues.parameter.wire_name).replace(' ', "_"))
        };
        let cues = only(self.unfilled().filter(is_limit)).filter(|_| is_first || is_counted)?;
        self.claim(cues, self.value(cues, token)?, place - usize::from(is_first)..place + 1);
        Some(())
    }

    /// `open orders`, where one parameter's `enum` has `open`
    fn choice(&mut self, place: usize, is_field: &dyn Fn(Term) -> bool) -> Option<()> {
        let token = self.free(place)?;
        let is_verb =
            self.clause.intent.is_write() && token.terms().next() == self.clause.intent.verb();
        let label = Label::before(&self.clause.tokens, place);
        let found = self.cues.iter().filter(|_| !is_verb).filter_map(|cues| {
            let choices = choices(cues.parameter, &self.offer.endpoint).iter().take(MOST_CHOICES);
            let (text, length) = only(
                choices
                    .filter_map(Value::as_str)
                    .filter_map(|text| Some((text, self.spells_at(place, &terms(text))?))),
            )?;
            let is_labelled = cues.fit(&label).is_some();
            // `name` may be a way to sort, and `issues` a type; yet the request means neither.
            let next = self.clause.tokens.get(place + 1).filter(|next| !next.after_break);
            let qualifies = next
                .is_some_and(|next| next.terms().any(|term| self.wording.resource.contains(&term)));
            let means_else = length == 1
                && (token.is_grammar()
                    || token.terms().all(|term| self.wording.name.contains(&term))
                    || (!cues.parameter.required && !qualifies && token.terms().all(is_field)));
            (is_labelled || !means_else).then_some((is_labelled, cues, text, length))
        });
        let found: Vec<_> = found.collect();
        let any_labelled = found.iter().any(|(is_labelled, ..)| *is_labelled);
        let (_, cues, text, length) = only(found.into_iter().filter(|f| f.0 == any_labelled))?;
        let start = if any_labelled { self.start_of_label(cues, &label, place) } else { place };
        self.claim(cues, self.accepted(cues, text)?, start..place + length);
        Some(())
    }

    /// `search papers for tool routing`, and `issues with "timeout"`, for `q`
    fn search_text(&mut self, place: usize) -> Option<()> {
        let is_text = |cues: &&Cues<'_>| is_listed("text", &cues.parameter.wire_name);
        let (cues, token) = (only(self.unfilled().filter(is_text))?, self.free(place)?);
        if token.shape == Shape::Quoted {
            self.claim(cues, self.value(cues, token)?, place..place + 1);
            return Some(());
        }
        let searches = self.clause.tokens.iter().take(place).any(|word| word.is("searching"));
        let is_unquoted = |next: &&Token| !next.after_break && next.shape != Shape::Quoted;
        let tail: Vec<_> =
            (place + 1..).map_while(|at| self.free(at).filter(is_unquoted)).collect();
        let length = tail.iter().rposition(|word| !word.is_grammar())? + 1;
        let text: Vec<_> = tail.iter().take(length).map(|word| word.text.as_str()).collect();
        let value =
            self.accepted(cues, &text.join(" ")).filter(|_| searches && token.is("introducing"))?;
        self.claim(cues, value, place + 1..place + 1 + length);
        Some(())
    }

    /// `weather in Seoul`, where one required parameter is left and one value suits it
    fn sole_values(&mut self, places: &[usize]) {
        let mut pairs = Vec::new();
        for cues in self.unfilled().filter(|cues| cues.parameter.required) {
            for &place in places {
                let token = self.free(place).filter(|token| self.is_value(token));
                let token = token.filter(|token| self.may_stand_alone(cues, token, place));
                pairs.extend(token.and_then(|token| Some((cues, place, self.value(cues, token)?))));
            }
        }
        // A declared format says more than a bare string does.
        let formatted: Vec<_> =
            pairs.iter().filter(|p| p.0.format.is_some()).map(|p| p.1).collect();
        pairs.retain(|(cues, place, _)| cues.format.is_some() || !formatted.contains(place));
        for (cues, place, value) in &pairs {
            let competing = pairs.iter().filter(|p| std::ptr::eq(p.0, *cues) || p.1 == *place);
            if competing.count() == 1 {
                self.claim(cues, value.clone(), *place..place + 1);
            }
        }
    }

    fn may_stand_alone(&self, cues: &Cues<'_>, token: &Token, place: usize) -> bool {
        let noun = Label::before(&self.clause.tokens, place).noun;
        let is_own = |noun| cues.kinds.is_empty() && self.wording.is_about(noun);
        let is_number = |value: Value| !value.is_string();
        let mut said = self.clause.tokens.iter().flat_map(Token::terms);
        let is_spoken_of = said.any(|term| mentions(&cues.kinds, term));
        match token.shape {
            Shape::Assigned(_) => false,
            // `rename the repo to "diary"` names no branch.
            _ if self.writes() && !cues.kinds.is_empty() && !is_spoken_of => false,
            // A title or a name is not an id: it has to be looked up.
            Shape::Quoted | Shape::Name if cues.is_an_id() => false,
            Shape::Quoted if cues.kinds.is_empty() => true,
            Shape::Number
                if !cues.is_an_id() && !self.value(cues, token).is_some_and(is_number) =>
            {
                false
            }
            _ => noun.is_none_or(is_own),
        }
    }

    /// `s3` and `GitHub` look like values, but not to an endpoint that is called so.
    fn is_value(&self, token: &Token) -> bool {
        let is_own_word = matches!(token.shape, Shape::Name | Shape::Code)
            && !token.words.is_empty()
            && token.terms().all(|term| self.wording.is_about(term));
        token.is_value() && !is_own_word && !matches!(token.shape, Shape::Assigned(_))
    }

    /// How many tokens from `place` on spell out exactly `wanted`.
    fn spells_at(&self, place: usize, wanted: &[Term]) -> Option<usize> {
        let mut said = Vec::new();
        for (length, next) in (1..=wanted.len()).zip(place..) {
            let token = self.free(next)?;
            said.extend(if token.shape == Shape::Quoted {
                terms(&token.text)
            } else {
                token.terms().collect()
            });
            if said == wanted {
                return Some(length);
            }
        }
        None
    }

    /// A parameter's name is used up by labelling a value. A noun still says what the call is about.
    fn start_of_label(&self, cues: &Cues<'_>, label: &Label, place: usize) -> usize {
        let is_part = |token: &&Token| {
            token.is("linking") || token.terms().all(|term| cues.name.contains(&term))
        };
        let before =
            self.clause.tokens.iter().take(place).rev().take_while(|t| !t.words.is_empty());
        label.start.min(place - before.take_while(is_part).count())
    }

    fn writes(&self) -> bool {
        matches!(self.offer.endpoint.effect, Effect::Mutating | Effect::Destructive)
    }

    fn free(&self, place: usize) -> Option<&'a Token> {
        self.clause.tokens.get(place).filter(|_| !self.taken.contains(&place))
    }

    fn unfilled(&self) -> impl Iterator<Item = &'a Cues<'a>> {
        let is_filled = |name: &str| self.claims.iter().any(|claim| claim.name == name);
        self.cues.iter().filter(move |cues| !is_filled(&cues.parameter.name))
    }

    fn value(&self, cues: &Cues<'_>, token: &Token) -> Option<Value> {
        self.accepted(cues, &token.text).filter(|_| cues.suits_format(token) != Some(false))
    }

    fn accepted(&self, cues: &Cues<'_>, text: &str) -> Option<Value> {
        let value = self.offer.parse(&cues.parameter.name, text);
        self.offer.check(&cues.parameter.name, &value).is_ok().then_some(value)
    }

    fn claim(&mut self, cues: &Cues<'_>, value: Value, places: std::ops::Range<usize>) {
        self.taken.extend(places.clone());
        self.claims.push(Claim { name: cues.parameter.name.clone(), value, places });
    }
}

/// The item, if there is exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
