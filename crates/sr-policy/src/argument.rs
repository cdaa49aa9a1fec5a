//! Finds what a condition is about among a call's arguments, wherever a server would find it.

use std::cell::OnceCell;

use serde_json::{Map, Value};
use sr_model::{Endpoint, Location, ParameterSpec, names};
use sr_schema::{Presence, presence_at_any_depth};

use crate::Condition;
use crate::path::{self, Readings};
use crate::reading::Reading;
use crate::truth::{Effort, Purpose, Truth};

/// The call that one decision is about.
pub(crate) struct Given<'a> {
    /// With the body that the caller chose.
    pub(crate) endpoint: &'a Endpoint,
    pub(crate) arguments: &'a Map<String, Value>,
    pub(crate) effort: Effort,
    paths: OnceCell<Readings>,
}

impl<'a> Given<'a> {
    pub(crate) fn new(endpoint: &'a Endpoint, arguments: &'a Map<String, Value>) -> Self {
        Self { endpoint, arguments, effort: Effort::new(), paths: OnceCell::new() }
    }

    /// The body, if it is given whole.
    fn body(&self) -> Option<(&'a ParameterSpec, &'a Value)> {
        let body = self.endpoint.parameters.iter().find(|it| it.location == Location::Body)?;
        Some((body, self.arguments.get(&body.name)?))
    }

    pub(crate) fn paths(&self) -> &Readings {
        self.paths.get_or_init(|| path::readings(self.endpoint, self.arguments))
    }
}

/// A condition on the argument at a dotted path.
#[derive(Clone, Debug)]
pub(crate) struct ArgumentTest {
    pub(crate) path: String,
    steps: Vec<String>,
    /// For `query__id` or `body.id`: the place, and the steps within it.
    placed: Option<(&'static [Location], Vec<String>)>,
    condition: Condition,
}

const PREFIXES: [(&str, &[Location]); 5] = [
    ("path__", &[Location::Path]),
    ("query__", &[Location::Query, Location::QueryString]),
    ("header__", &[Location::Header]),
    ("body__", &[Location::Body, Location::BodyField]),
    ("body.", &[Location::Body, Location::BodyField]),
];

impl ArgumentTest {
    pub(crate) fn new(path: String, condition: Condition) -> Self {
        let placed = PREFIXES
            .iter()
            .find_map(|(prefix, places)| Some((*places, names::steps(path.strip_prefix(prefix)?))));
        Self { steps: names::steps(&path), placed, path, condition }
    }

    pub(crate) fn test(&self, given: &Given<'_>, purpose: Purpose) -> Truth {
        let (endpoint, arguments) = (given.endpoint, given.arguments);
        let reading = |parameter| Reading::new(&self.condition, purpose, parameter, given);
        let with_value = |parameter: &'_ ParameterSpec| arguments.get(&parameter.name);
        match purpose {
            // The argument must be there under the very name, and no other spelling may differ.
            Purpose::Grant => purpose.fold(self.named(endpoint).filter_map(|(parameter, rest)| {
                let value = with_value(parameter)?;
                let answer = reading(parameter).exactly(value, rest);
                // A JSON Patch ignores such a member of an operation, and sets the real one.
                let is_inside_body = parameter.location == Location::Body && rest.contains('.');
                if answer == Truth::Yes
                    && is_inside_body
                    && sr_schema::body_hides(endpoint, value, &names::steps(rest))
                {
                    return Some(Truth::Unknown);
                }
                // Some servers merge the query with the body, and let the body win.
                let is_query = parameter.location == Location::Query;
                let body = given.body().filter(|(_, it)| is_query && it.is_object());
                let repeated = body
                    .and_then(|(body, it)| reading(body).in_any_spelling(it, &self.steps, false));
                let answer = answer.min(repeated.unwrap_or(Truth::Yes));
                Some(self.in_variables(given, purpose).fold(answer, Truth::min))
            })),
            Purpose::Restrict if self.is_hidden(given) => Truth::Unknown,
            Purpose::Restrict => {
                let present = endpoint.parameters.iter().filter_map(|p| Some((p, with_value(p)?)));
                let own = present.flat_map(|(parameter, value)| {
                    let ways = self.ways_into(parameter);
                    ways.filter_map(move |(steps, is_named)| {
                        reading(parameter).in_any_spelling(value, steps, is_named)
                    })
                });
                purpose.fold(own.chain(self.in_variables(given, purpose)))
            }
        }
    }

    /// The answers for the members of variables and the arguments of output fields. A rule about
    /// a name holds for it whichever field or input object takes it.
    fn in_variables<'a>(
        &'a self,
        given: &'a Given<'a>,
        purpose: Purpose,
    ) -> impl Iterator<Item = Truth> {
        given.endpoint.parameters.iter().filter_map(move |parameter| {
            let reading = Reading::new(&self.condition, purpose, parameter, given);
            let value = || given.arguments.get(&parameter.name);
            match parameter.location {
                Location::Variable => reading.below(&parameter.wire_name, value()?, &self.steps),
                Location::FieldArguments => {
                    let rest = names::enter(&self.steps, &parameter.name);
                    let steps = rest.filter(|it| !it.is_empty()).unwrap_or(&self.steps);
                    let by_field = value()?.as_object()?.iter();
                    let answers = by_field.filter_map(|(id, it)| reading.below(id, it, steps));
                    answers.reduce(|left, right| purpose.combine(left, right))
                }
                _ => None,
            }
        })
    }

    /// How far the endpoint's schemas, with any of its bodies, know what the path names.
    pub(crate) fn presence(&self, endpoint: &Endpoint, purpose: Purpose) -> Presence {
        let within = |endpoint: Endpoint| {
            let look =
                |parameter, steps: &[String]| sr_schema::presence(&endpoint, parameter, steps);
            let variables = endpoint.parameters.iter().filter(|p| p.location == Location::Variable);
            match purpose {
                Purpose::Grant => self
                    .named(&endpoint)
                    .map(|(parameter, rest)| look(parameter, &names::steps(rest)))
                    .max(),
                Purpose::Restrict => (endpoint.parameters.iter())
                    .flat_map(|p| self.ways_into(p).map(move |(steps, _)| look(p, steps)))
                    .chain(variables.map(|p| presence_at_any_depth(&endpoint, p, &self.steps)))
                    .chain(endpoint.field_arguments().map(|_| Presence::Possible))
                    .max(),
            }
        };
        endpoint.variants().filter_map(within).max().unwrap_or(Presence::Absent)
    }

    /// The parameters that the path starts with, each with the rest of the path. A declared name in
    /// another spelling counts only where none has this very one.
    fn named<'a>(
        &'a self,
        endpoint: &'a Endpoint,
    ) -> impl Iterator<Item = (&'a ParameterSpec, &'a str)> {
        let starting = move |is_name: fn(&str, &str) -> bool| {
            endpoint.parameters.iter().filter_map(move |parameter| {
                let ends = self.path.match_indices(['.', '[']).map(|(at, _)| at);
                let mut cuts = ends.chain([self.path.len()]).map(|at| self.path.split_at(at));
                cuts.find(|(name, _)| is_name(name, &parameter.name)).map(|cut| (parameter, cut.1))
            })
        };
        let is_exact: fn(&str, &str) -> bool = |left, right| left == right;
        starting(if starting(is_exact).next().is_some() { is_exact } else { names::same })
    }

    /// The steps that may lead to the tested value inside `parameter`, and whether the path names
    /// that parameter. What restricts must not depend on how a name was prefixed or a body flattened.
    fn ways_into<'a>(
        &'a self,
        parameter: &'a ParameterSpec,
    ) -> impl Iterator<Item = (&'a [String], bool)> {
        let placed = self.placed.iter().filter(|(places, _)| places.contains(&parameter.location));
        let paths = [self.steps.as_slice()].into_iter().chain(placed.map(|(_, it)| it.as_slice()));
        let renamed = Some(&parameter.name).filter(|name| **name != parameter.wire_name);
        paths.flat_map(move |steps| {
            let names = renamed.into_iter().chain([&parameter.wire_name]);
            let entered = names.filter_map(move |name| Some((names::enter(steps, name)?, true)));
            entered.chain(parameter.holds_names().then_some((steps, false)))
        })
    }

    fn is_hidden(&self, given: &Given<'_>) -> bool {
        let steps = match &self.placed {
            Some((places, steps)) if places.contains(&Location::Body) => steps,
            Some(_) => return false,
            None => &self.steps,
        };
        let Some((body, value)) = given.body() else { return false };
        let is_about_whole = self.placed.is_none() && names::enter(steps, &body.name).is_some();
        !is_about_whole
            && (!given.effort.spend(value.as_array().map_or(1, |items| 8 * items.len()))
                || sr_schema::body_hides(given.endpoint, value, steps))
    }
}
