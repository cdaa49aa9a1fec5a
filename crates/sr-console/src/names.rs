//! Records hold pseudonyms and subjects, and pages show names.

use std::collections::BTreeMap;

use maud::{Markup, html};
use sr_model::text::shorten;
use sr_report::html::text;
use sr_runtime::Principal;

use crate::console::Parts;

/// By pseudonym.
pub(crate) struct Names(BTreeMap<String, String>);

impl Names {
    /// The names under which these people last signed in, or else the subjects of their API keys.
    /// A page is still of use without names, so this does not fail.
    pub(crate) async fn of(console: &Parts, mut pseudonyms: Vec<String>) -> Self {
        pseudonyms.sort_unstable();
        pseudonyms.dedup();
        let callers = console.callers.iter().map(|it| (pseudonym(&it.subject), it.subject.clone()));
        let mut names: BTreeMap<_, _> = callers.collect();
        if let Some(records) = &console.backend.records {
            names.extend(records.names(&pseudonyms).await.unwrap_or_default());
        }
        Self(names)
    }

    pub(crate) fn by_pseudonym(&self, pseudonym: &str) -> Markup {
        match self.0.get(pseudonym) {
            Some(name) => text(name),
            None => html! { code title="Has not signed in to the console" { (pseudonym) } },
        }
    }

    /// Only a subject is sure to be one person's, so it stands beside a name that differs.
    pub(crate) fn by_subject(&self, subject: Option<&str>) -> Markup {
        let Some(subject) = subject else { return html! { "an unnamed caller" } };
        let shown = text(&shorten(subject, 200));
        match self.0.get(&pseudonym(subject)).filter(|name| *name != subject) {
            Some(name) => html! { (text(name)) " " small { "(" (shown) ")" } },
            None => shown,
        }
    }
}

pub(crate) fn pseudonym(subject: &str) -> String {
    Principal::new(subject).pseudonym()
}

pub(crate) async fn remember(console: &Parts, person: &Principal, name: &str) {
    if let Some(records) = &console.backend.records
        && let Err(cause) = records.remember_name(&person.pseudonym(), name).await
    {
        tracing::warn!(%cause, "a name was not kept, so activity may show a pseudonym");
    }
}

/// Lets activity name a caller who has never signed in.
pub(crate) async fn remember_subject(console: &Parts, subject: &str) {
    let person = Principal::new(subject);
    if !Names::of(console, vec![person.pseudonym()]).await.0.contains_key(&person.pseudonym()) {
        remember(console, &person, &shorten(subject, 100)).await;
    }
}
