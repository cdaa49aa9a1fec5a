//! Picks an endpoint by the words of a clause alone.
//!
//! A wrong read costs a request, and a wrong write may cost much more. So a write is planned only
//! for a plain command whose verb and object are the endpoint's own.

use sr_model::{Effect, Location};
use sr_policy::Verdict;
use sr_search::language::{Action, Vocabulary};

use crate::{
    PlanRequest,
    clause::Clause,
    draft::Draft,
    intent::{Intent, is_plural},
    token::Token,
    words::mentions,
};

/// A hit further behind the first is a candidate only if it accounts for the whole clause.
const LEAST_SCORE: f64 = 0.5;
/// What accounting for all words is worth, beside the first hit's score of 1.
const COVERAGE: f64 = 0.8;
/// It takes every value, lacks no argument and leaves no word over.
const COMPLETE: f64 = 0.5;
const ANSWERING_FIELD: f64 = 0.25;
/// It returns a kind of thing that the clause does not speak of.
const UNASKED_RESOURCE: f64 = 0.45;
const UNUSED_VALUE: f64 = 0.4;
const MISSING_ARGUMENT: f64 = 0.15;
const DENIED: f64 = 0.05;

pub(crate) const NOTHING_FITS: &str = "no endpoint seems to serve it";

/// The best of the drafts, which come with their search scores, or why there is none.
pub(crate) fn choose<'a>(
    drafts: Vec<(f64, Draft<'a>)>,
    confident: bool,
    clause: &Clause,
    request: &PlanRequest,
) -> Result<Draft<'a>, String> {
    let plausible = drafts.into_iter().filter(|(score, draft)| {
        (confident && *score >= LEAST_SCORE) || accounts_for_all(draft, clause)
    });
    let mut ranked: Vec<_> =
        plausible.map(|(s, draft)| (merit(s, &draft, clause, request), draft)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut first_objection = None;
    for (_, mut draft) in ranked {
        match fits_intent(&draft, clause).and_then(|()| request.evidence.check(&draft.answering)) {
            Ok(()) => {
                draft.reasons.insert(0, "its words, arguments and fields fit best".to_owned());
                return Ok(draft);
            }
            Err(objection) => {
                let route = draft.offer.route();
                first_objection.get_or_insert(format!("`{route}` comes closest, but {objection}"));
            }
        }
    }
    Err(first_objection.unwrap_or_else(|| NOTHING_FITS.to_owned()))
}

/// Search doubts a request that is mostly field names and values; the contract need not.
fn accounts_for_all(draft: &Draft<'_>, clause: &Clause) -> bool {
    let mut subjects = clause.tokens.iter().flat_map(Token::subjects);
    draft.coverage >= 1.0
        && draft.unused.is_empty()
        && (!draft.answering.is_empty() || subjects.any(|term| draft.wording.name.contains(&term)))
}

fn merit(score: f64, draft: &Draft<'_>, clause: &Clause, request: &PlanRequest) -> f64 {
    let untaken = request.given_names().filter(|name| draft.offer.parameter(name).is_none());
    let mut said = clause.tokens.iter().flat_map(Token::terms);
    let is_unasked = !said.any(|term| mentions(&draft.wording.resource, term));
    // The `author` of a pull request's commits is not the author of the pull request.
    let mut subjects = clause.tokens.iter().flat_map(Token::subjects);
    let strays = is_unasked && subjects.any(|term| draft.wording.name.contains(&term));
    let is_complete = !strays && accounts_for_all(draft, clause) && draft.missing() == 0;
    score
        + COVERAGE * draft.coverage
        + COMPLETE * f64::from(is_complete)
        + ANSWERING_FIELD * f64::from(!strays && !draft.answering.is_empty())
        - UNASKED_RESOURCE * f64::from(is_unasked)
        - UNUSED_VALUE * (draft.unused.len().min(2) + untaken.count()) as f64
        - MISSING_ARGUMENT * draft.missing().min(3) as f64
        - DENIED * f64::from(draft.offer.policy == Verdict::Deny)
}

fn fits_intent(draft: &Draft<'_>, clause: &Clause) -> Result<(), String> {
    let done = Action::done_by(&draft.offer.endpoint, &mut Vocabulary::default());
    let has_verb =
        |verb| draft.wording.name.contains(&verb) || draft.wording.openings.contains(&verb);
    let is_asked = match clause.intent {
        Intent::Question | Intent::Unstated(_) if done == Some(Action::Read) => return Ok(()),
        Intent::Question | Intent::Unstated(None) => false,
        Intent::Unstated(Some(verb)) => draft.wording.openings.first() == Some(&verb),
        // `translate this text` may well be a GET, and `star the repo` is not the one that lists.
        Intent::Command(verb, _) if done == Some(Action::Read) => {
            let is_own = draft.wording.openings.contains(&verb);
            return is_own.then_some(()).ok_or_else(|| "it only reads".to_owned());
        }
        Intent::Command(verb, asked) if done == Some(Action::Delete) => {
            // To cancel something is not to delete it, unless the endpoint says so.
            let is_soft = clause.tokens.iter().any(|token| token.is("soft_removal"));
            (asked == done && !is_soft)
                || draft.wording.openings.contains(&verb)
                || (is_soft && has_verb(verb))
        }
        Intent::Command(verb, asked) => (asked.is_some() && asked == done) || has_verb(verb),
    };
    if !is_asked {
        return Err("it may write, and the request does not command that".to_owned());
    }
    is_plain_command(draft, clause, done)
}

fn is_plain_command(
    draft: &Draft<'_>,
    clause: &Clause,
    done: Option<Action>,
) -> Result<(), String> {
    if let Some(caveat) = &clause.caveat {
        return Err(format!("it writes, and the request says `{caveat}`"));
    }
    let is_removal =
        done == Some(Action::Delete) || draft.offer.endpoint.effect == Effect::Destructive;
    let after_verb = clause.tokens.iter().filter(|token| !token.is_grammar()).skip(1);
    let object = after_verb.filter(|token| token.subjects().next().is_some()).take(1);
    let object: Vec<_> = object.map(|token| &token.text).collect();
    // `delete the note on order 7` must not delete the order.
    let words = draft.unexplained.iter().filter(|word| is_removal || object.contains(word));
    // With an argument missing it cannot run yet, and what is left may be meant for that.
    let rest = draft.unused.iter().chain(&draft.unnamed).filter(|_| draft.missing() == 0);
    match words.chain(rest).next() {
        Some(left) => Err(format!("it writes, and has nothing to do with `{left}`")),
        None if is_removal => removes_what_is_named(draft, clause),
        None => Ok(()),
    }
}

fn removes_what_is_named(draft: &Draft<'_>, clause: &Clause) -> Result<(), String> {
    // `remove me from team 4` must not remove the team.
    let after_verb = clause.tokens.iter().skip_while(|token| token.is_grammar()).skip(1);
    let mut object = after_verb.skip_while(|token| token.is("article"));
    if let Some(word) = object.next().filter(|token| token.is_grammar()) {
        return Err(format!("it removes, and `{}` does not say what", word.text));
    }
    // Nor may `remove the label from ticket 7` remove all of its labels.
    let path = draft.offer.endpoint.http.as_ref().map_or("", |http| http.path.as_str());
    let is_one = |token: &Token| {
        !is_plural(&token.text) && token.subjects().any(|it| draft.wording.resource.contains(&it))
    };
    let names_members =
        draft.offer.parameters().any(|it| it.required && it.location != Location::Path);
    let says_all = clause.tokens.iter().any(|token| token.is("everything"));
    if is_plural(path.trim_end_matches('/'))
        && !names_members
        && !says_all
        && clause.tokens.iter().any(is_one)
    {
        return Err("it removes all of them".to_owned());
    }
    Ok(())
}
