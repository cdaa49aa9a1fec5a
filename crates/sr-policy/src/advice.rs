//! Finds the conditions of a rule that match nothing, and rules that confine nothing.

use sr_model::text::closest;
use sr_model::{Effect, Endpoint, Finding, FindingCode};
use sr_schema::Presence;

use crate::criteria::{Criteria, Fit, template};
use crate::lint::{Fault, UNMATCHED_RULE, hint};
use crate::truth::Purpose;
use crate::{Policy, Reads, Rule, Verdict};

const UNMATCHED_ARGUMENT: FindingCode = FindingCode::new("unmatched_argument");
const UNDECLARED_ARGUMENT: FindingCode = FindingCode::new("undeclared_argument");
const CONFINES_NOTHING: FindingCode = FindingCode::new("confines_nothing");

const METHODS: [&str; 9] =
    ["GET", "HEAD", "OPTIONS", "QUERY", "TRACE", "POST", "PUT", "PATCH", "DELETE"];

impl Policy {
    /// Advice about rules that work as written, but may not do what was meant: one that confines
    /// nothing, or that tests a member which no schema declares.
    pub fn notes(&self, endpoints: &[Endpoint]) -> Vec<Finding> {
        let mut notes = Vec::new();
        let rules = self.rules.rules.iter().zip(self.rules.matched(endpoints));
        for (position, (rule, matched)) in rules.enumerate() {
            let covered = covered(rule, &matched);
            let undeclared = arguments(rule, &covered, Presence::Possible).map(|path| {
                let fault = format!(
                    "tests `{path}`, which its routes accept but do not declare; check its spelling"
                );
                (UNDECLARED_ARGUMENT, fault)
            });
            notes.extend(self.unconfined(rule, &covered).into_iter().chain(undeclared).map(
                |(code, fault)| {
                    let message = format!("policy rule {} {fault}", position + 1);
                    Finding::new(code, format!("/policy/{position}"), message)
                },
            ));
        }
        notes
    }

    /// An `allow` with conditions reads like a limit, but is none where calls run without it.
    fn unconfined(&self, rule: &Rule, covered: &[&Endpoint]) -> Option<Fault> {
        let is_narrow = !rule.is_unconditional() || rule.criteria.paths.is_some();
        if rule.verdict != Verdict::Allow || !is_narrow {
            return None;
        }
        let fault = covered.iter().find_map(|endpoint| {
            let (rules, route) = (self.route(endpoint), endpoint.route());
            let wider = rules
                .rules(None)
                .find(|(_, it)| it.verdict == Verdict::Allow && it.is_unconditional());
            match wider.filter(|_| !rule.is_unconditional()) {
                _ if !rules.always_allows(None) && !self.has_access_rules() => None,
                Some((number, _)) => Some(format!(
                    "confines nothing on `{route}`: rule {number} allows every call to it"
                )),
                None if endpoint.effect == Effect::ReadOnly && self.reads == Reads::Allow => {
                    Some(format!(
                        "confines nothing on `{route}`: reads run without a rule. \
                     Set `reads: deny`, or write it as `deny` with `unless`"
                    ))
                }
                None => None,
            }
        });
        Some((CONFINES_NOTHING, fault?))
    }
}

/// What is wrong with a rule whose globs match these endpoints.
pub(crate) fn faults(rule: &Rule, matched: &[&Endpoint]) -> Vec<Fault> {
    let criteria = [&rule.criteria].into_iter().chain(&rule.exceptions);
    let mut faults: Vec<_> = criteria.flat_map(|it| unmatched_values(it, matched)).collect();
    let covered = covered(rule, matched);
    if covered.is_empty() && faults.is_empty() {
        let effects = Criteria { effects: rule.criteria.effects.clone(), ..Criteria::default() };
        let fault = match matched.iter().any(|it| effects.fit(it, Purpose::Grant) != Fit::Never) {
            true => "has conditions that none of its routes meets together",
            false => "names effects that none of its routes has",
        };
        faults.push((UNMATCHED_RULE, fault.to_owned()));
    }
    let names = || covered.iter().flat_map(|it| &it.parameters).map(|it| it.name.as_str());
    faults.extend(arguments(rule, &covered, Presence::Absent).map(|path| {
        let hint = hint(closest(path, names()));
        (UNMATCHED_ARGUMENT, format!("tests `{path}`, which none of its routes takes{hint}"))
    }));
    faults
}

/// The paths, methods and tags that none of the endpoints has.
fn unmatched_values(criteria: &Criteria, matched: &[&Endpoint]) -> Vec<Fault> {
    let http = || matched.iter().filter_map(|it| it.http.as_ref());
    let mut faults = Vec::new();
    let mut report = |kind: &str, written: &str, known: Vec<&str>| {
        let hint = hint(closest(written, known));
        let fault = format!("has the {kind} `{written}`, which none of its routes has{hint}");
        faults.push((UNMATCHED_RULE, fault));
    };
    let methods = || http().map(|it| it.method.as_str());
    for method in criteria.methods.iter().flatten() {
        // A rule may well list every method that writes, used or not.
        if !methods().chain(METHODS).any(|it| it.eq_ignore_ascii_case(method)) {
            report("method", method, methods().collect());
        }
    }
    let tags = || matched.iter().flat_map(|it| &it.tags).map(String::as_str);
    for tag in criteria.tags.iter().flatten() {
        if !tags().any(|it| it.eq_ignore_ascii_case(tag)) {
            report("tag", tag, tags().collect());
        }
    }
    for (written, pattern) in criteria.paths.iter().flatten() {
        let mut templates = matched.iter().filter_map(|it| template(it));
        if !templates.any(|path| pattern.iter().any(|it| it.names(&path) || it.may_meet(&path))) {
            report("path", written, http().map(|it| it.path.as_str()).collect());
        }
    }
    faults
}

fn covered<'a>(rule: &Rule, matched: &[&'a Endpoint]) -> Vec<&'a Endpoint> {
    matched.iter().copied().filter(|endpoint| rule.may_cover(endpoint)).collect()
}

/// The paths that a rule tests, and that the best of the endpoints knows just so far.
fn arguments<'a>(
    rule: &'a Rule,
    covered: &'a [&Endpoint],
    presence: Presence,
) -> impl Iterator<Item = &'a str> {
    let exceptions = rule.exceptions.iter().map(|it| (it, rule.purpose().opposite()));
    let criteria = [(&rule.criteria, rule.purpose())].into_iter().chain(exceptions);
    let tests =
        criteria.flat_map(|(it, purpose)| it.arguments.iter().map(move |test| (test, purpose)));
    tests
        .filter(move |(test, purpose)| {
            covered.iter().map(|it| test.presence(it, *purpose)).max() == Some(presence)
        })
        .map(|(test, _)| test.path.as_str())
}
