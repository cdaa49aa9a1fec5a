//! Finds rules that say nothing, which is what a mistyped rule does.

use std::collections::HashSet;

use sr_model::text::closest;
use sr_model::{Endpoint, Error, ErrorCode, Finding, FindingCode, Result, ToolSpec};

use crate::table::{Scoped, Table};
use crate::{AccessRule, Policy, advice};

pub(crate) const UNMATCHED_RULE: FindingCode = FindingCode::new("unmatched_rule");
const UNMATCHED_HIDE: FindingCode = FindingCode::new("unmatched_hide");

/// Each suggestion compares with every route, so only the first few mistakes get one.
const MOST_SUGGESTIONS: usize = 20;

/// A finding's code, and the words that follow "rule N".
pub(crate) type Fault = (FindingCode, String);

/// Says whether an endpoint's output declares the field with this id.
type Declares<'a> = &'a dyn Fn(&Endpoint, &str) -> bool;

impl Policy {
    /// Reports each glob, effect, path, method, tag, argument and hidden field that matches none of `endpoints`.
    /// A finding points into the configuration: `/policy/0`, `/access/2`.
    pub fn lint(
        &self,
        endpoints: &[Endpoint],
        declares_field: impl Fn(&Endpoint, &str) -> bool,
    ) -> Vec<Finding> {
        let mut findings = self.rules.lint("policy", endpoints, advice::faults);
        findings.extend(self.access.lint("access", endpoints, |rule, matched| {
            let unmatched = unmatched_fields(rule, matched, &declares_field);
            let fault = |field| format!("hides `{field}`, which none of its routes returns");
            unmatched.map(|field| (UNMATCHED_HIDE, fault(field))).collect()
        }));
        findings
    }

    /// Refuses a tool when an access rule that is about it alone hides a field that it lacks: the
    /// field that was meant would be shown.
    ///
    /// # Errors
    /// `invalid_config`.
    pub fn check_hidden_fields(
        &self,
        tool: &ToolSpec,
        declares_field: impl Fn(&Endpoint, &str) -> bool,
    ) -> Result<()> {
        let prefix = format!("{}.", tool.name());
        let is_about_tool = |rule: &AccessRule| {
            !rule.hidden.is_empty() && rule.routes.iter().all(|glob| glob.starts_with(&prefix))
        };
        if !self.access.rules.iter().any(is_about_tool) {
            return Ok(());
        }
        let endpoints: Vec<_> = tool.endpoints().collect();
        let rules = (1..).zip(&self.access.rules).zip(self.access.matched(&endpoints));
        for ((number, rule), matched) in rules.filter(|((_, rule), _)| is_about_tool(rule)) {
            if let Some(field) = unmatched_fields(rule, &matched, &declares_field).next() {
                let message = format!(
                    "access rule {number} (`{rule}`) hides `{field}`, which none of its routes returns"
                );
                return Err(Error::new(ErrorCode::InvalidConfig, message));
            }
        }
        Ok(())
    }
}

impl<R: Scoped> Table<R> {
    fn lint(
        &self,
        key: &str,
        endpoints: &[Endpoint],
        lint_one: impl Fn(&R, &[&Endpoint]) -> Vec<Fault>,
    ) -> Vec<Finding> {
        let routes = || endpoints.iter().map(Endpoint::route);
        let used: HashSet<_> = routes().flat_map(|route| self.globs.positions(route)).collect();
        let mut glob_positions = 0..;
        let mut findings = Vec::new();
        for (position, (rule, matched)) in
            self.rules.iter().zip(self.matched(endpoints)).enumerate()
        {
            let globs = rule.routes().iter().zip(glob_positions.by_ref());
            let unused = globs.filter(|(_, position)| !used.contains(position));
            let mut faults: Vec<_> = unused
                .map(|(glob, _)| {
                    let meant =
                        (findings.len() < MOST_SUGGESTIONS).then(|| closest(glob, routes()));
                    let hint = hint(meant.flatten());
                    (UNMATCHED_RULE, format!("has `{glob}`, which matches no route{hint}"))
                })
                .collect();
            if rule.routes().iter().next().is_none() || rule.audience().is_nobody() {
                faults.push((UNMATCHED_RULE, "has an empty list, so it never applies".to_owned()));
            } else if !matched.is_empty() {
                faults.extend(lint_one(rule, &matched));
            }
            findings.extend(faults.into_iter().map(|(code, fault)| {
                let message = format!("{key} rule {} {fault}", position + 1);
                Finding::new(code, format!("/{key}/{position}"), message)
            }));
        }
        findings
    }

    /// For each rule, the endpoints whose route it matches.
    pub(crate) fn matched<'a>(&self, endpoints: &'a [Endpoint]) -> Vec<Vec<&'a Endpoint>> {
        let mut matched = vec![Vec::new(); self.rules.len()];
        for endpoint in endpoints {
            for position in self.globs.owners(endpoint.route()) {
                if let Some(list) = matched.get_mut(position) {
                    list.push(endpoint);
                }
            }
        }
        matched
    }
}

fn unmatched_fields<'a>(
    rule: &'a AccessRule,
    matched: &'a [&Endpoint],
    declares_field: Declares<'a>,
) -> impl Iterator<Item = &'a String> {
    let is_unmatched = move |field: &&String| !matched.iter().any(|e| declares_field(e, field));
    rule.hidden.iter().filter(is_unmatched)
}

pub(crate) fn hint(meant: Option<&str>) -> String {
    meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
