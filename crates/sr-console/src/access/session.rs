//! A person's stay at the console.

use std::time::Duration;

use http::HeaderValue;
use http::header::ORIGIN;
use serde::{Deserialize, Serialize};
use sr_model::Result;
use sr_runtime::Principal;

use super::cookies::Cookie;
use super::{is_same_secret, random_token};
use crate::console::Parts;
use crate::web::{Problem, Response, Visit, see_other};

/// The field of every form that holds the session's [`form_token`](Session::form_token).
pub(crate) const FORM_TOKEN: &str = "csrf";

#[derive(Deserialize, Serialize)]
pub(crate) struct Session {
    pub(crate) person: Principal,
    pub(crate) name: String,
    /// Pages of other sites cannot read it, so they cannot send a form that has it.
    pub(crate) form_token: String,
}

impl Cookie for Session {
    const KIND: &str = "session";
}

impl Session {
    /// The cookie of a new session.
    pub(crate) fn begin(console: &Parts, person: Principal, name: String) -> Result<HeaderValue> {
        let session = Self { person, name, form_token: random_token()? };
        console.cookies.set(&session, console.session_seconds).or_else(|_| {
            // Somebody in hundreds of groups keeps the roles that the console's rights are about.
            let roles = session.person.roles().filter(|role| console.rights.depend_on(role));
            let person = roles.fold(Principal::new(session.person.subject()), Principal::with_role);
            console.cookies.set(&Self { person, ..session }, console.session_seconds)
        })
    }

    /// The request's session, unless it has expired or its person has signed out.
    pub(crate) async fn of(visit: &Visit) -> Result<Option<Self>> {
        let Some(mut session) = visit.console.cookies.get::<Self>(&visit.head.headers) else {
            return Ok(None);
        };
        match visit.toolbox.results().get(&session.sign_out_key()).await {
            Ok(Some(_)) => return Ok(None),
            // Pages can be read while the store is away, since one of them says that it is.
            Err(error) if !visit.head.method.is_safe() => return Err(error),
            Ok(None) | Err(_) => {}
        }
        // The person is the principal that their API keys stand for, too.
        for caller in &visit.console.callers {
            if caller.subject == session.person.subject() {
                let person = caller.roles.iter().fold(session.person, Principal::with_role);
                let attributes = caller.attributes.iter();
                session.person =
                    attributes.fold(person, |it, (k, v)| it.with_attribute(k, v.clone()));
            }
        }
        Ok(Some(session))
    }

    /// Whether the request is a form that one of this session's pages sent.
    pub(crate) fn sent(&self, visit: &Visit) -> bool {
        let is = |name: &str, expected: &str| {
            visit.head.headers.get_all(name).iter().all(|given| given == expected)
        };
        is(ORIGIN.as_str(), &visit.origin())
            && is("sec-fetch-site", "same-origin")
            && is_same_secret(visit.form.get(FORM_TOKEN), &self.form_token)
    }

    /// Ends the session, also for a copy of its cookie.
    pub(crate) async fn sign_out(&self, visit: &Visit) -> Result<Response, Problem> {
        let lifetime = Duration::from_secs(visit.console.session_seconds.into());
        visit.toolbox.results().put(&self.sign_out_key(), vec![1], lifetime).await?;
        Ok(see_other("/console/", [visit.console.cookies.clear::<Self>()]))
    }

    fn sign_out_key(&self) -> String {
        format!("signed-out-{}", blake3::hash(self.form_token.as_bytes()))
    }
}
