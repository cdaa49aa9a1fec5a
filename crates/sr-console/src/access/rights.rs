//! Who may approve what, and who sees others' activity.

use globset::{Glob, GlobSet};
use serde_json::Value;
use sr_model::Result;
use sr_policy::Globs;
use sr_ports::stores::ParkedCall;
use sr_runtime::Principal;
use sr_toolbox::Question;

use crate::settings::every_route;
use crate::{ConsoleSettings, People, invalid_config};

pub(crate) struct Rights {
    approvers: Vec<(People, GlobSet)>,
    auditors: People,
    approve_own: bool,
}

/// What a parked call is to a person.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// They may answer it.
    Approver,
    /// It is theirs, and somebody else must answer it.
    Caller,
    /// They could answer it, but it has no caller and so might be theirs.
    PerhapsCaller,
    /// They do not see it.
    Stranger,
}

impl Rights {
    pub(crate) fn new(settings: &ConsoleSettings) -> Result<Self> {
        let approvers = settings.approvers.iter().map(|entry| {
            if entry.roles.is_empty() && entry.subjects.is_empty() {
                return Err(invalid_config(
                    "each of `console.approvers` needs `roles` or `subjects`",
                ));
            }
            let people = People { roles: entry.roles.clone(), subjects: entry.subjects.clone() };
            Ok((people, compile(&entry.routes)?))
        });
        let (auditors, approve_own) = (settings.auditors.clone(), settings.approve_own);
        Ok(Self { approvers: approvers.collect::<Result<_>>()?, auditors, approve_own })
    }

    /// Every right, for one subject.
    pub(crate) fn of_owner(subject: &str) -> Result<Self> {
        let owner = People { roles: Vec::new(), subjects: vec![subject.to_owned()] };
        let approvers = vec![(owner.clone(), compile(&every_route())?)];
        Ok(Self { approvers, auditors: owner, approve_own: true })
    }

    pub(crate) fn standing(&self, person: &Principal, call: &ParkedCall) -> Standing {
        let routes = routes_of(call);
        let covers_all = !routes.is_empty() && routes.iter().all(|it| self.covers(person, it));
        match call.subject.as_deref() {
            _ if covers_all && self.approve_own => Standing::Approver,
            Some(subject) if subject == person.subject() => Standing::Caller,
            Some(_) if covers_all => Standing::Approver,
            None if covers_all => Standing::PerhapsCaller,
            _ => Standing::Stranger,
        }
    }

    /// Whether the person approves others' calls of this route.
    pub(crate) fn covers(&self, person: &Principal, route: &str) -> bool {
        self.approvers
            .iter()
            .any(|(people, routes)| people.include(person) && routes.is_match(route))
    }

    pub(crate) fn is_approver(&self, person: &Principal) -> bool {
        self.approvers.iter().any(|(people, _)| people.include(person))
    }

    pub(crate) fn is_auditor(&self, person: &Principal) -> bool {
        self.auditors.include(person)
    }

    pub(crate) fn depend_on(&self, role: &str) -> bool {
        let mut all = self.approvers.iter().map(|(people, _)| people).chain([&self.auditors]);
        all.any(|people| people.roles.iter().any(|named| named == role))
    }
}

impl People {
    fn include(&self, person: &Principal) -> bool {
        self.roles.iter().any(|role| person.has_role(role))
            || self.subjects.iter().any(|subject| subject == person.subject())
    }
}

/// The calls of a parked batch, or `None` for a single call.
pub(crate) fn batch_of(call: &ParkedCall) -> Option<&[Value]> {
    let calls = call.arguments.get("calls").and_then(Value::as_array);
    (call.route == Question::BATCH_ROUTE).then(|| calls.map_or(&[][..], Vec::as_slice))
}

/// Every route that an answer lets through. There are none if a batch cannot be read.
pub(crate) fn routes_of(call: &ParkedCall) -> Vec<&str> {
    let Some(calls) = batch_of(call) else { return vec![&call.route] };
    calls.iter().map(|it| it.get("route")?.as_str()).collect::<Option<_>>().unwrap_or_default()
}

fn compile(routes: &Globs) -> Result<GlobSet> {
    let globs: Result<Vec<_>, _> = routes.iter().map(Glob::new).collect();
    globs.and_then(GlobSet::new).map_err(|cause| invalid_config(cause.to_string()))
}
