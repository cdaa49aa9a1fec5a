//! Tests one argument as the server will read it, which depends on how it is sent.

use serde_json::{Map, Value};
use sr_model::{Location, ParameterSpec, Style, names, wire};

use crate::Condition;
use crate::argument::Given;
use crate::path;
use crate::truth::{Purpose, Truth};

pub(crate) struct Reading<'a> {
    condition: &'a Condition,
    purpose: Purpose,
    parameter: &'a ParameterSpec,
    given: &'a Given<'a>,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(
        condition: &'a Condition,
        purpose: Purpose,
        parameter: &'a ParameterSpec,
        given: &'a Given<'a>,
    ) -> Self {
        Self { condition, purpose, parameter, given }
    }

    /// Tests what `rest`, such as `.lines[].sku`, names in `value`, and every other spelling of it.
    pub(crate) fn exactly(&self, value: &Value, rest: &str) -> Truth {
        let rest = rest.strip_prefix("[]").unwrap_or(rest);
        let Some(path) = rest.strip_prefix('.') else {
            return if rest.is_empty() { self.whole(value) } else { Truth::No };
        };
        match self.inside(value, path) {
            Truth::Yes => {
                self.in_any_spelling(value, &names::steps(path), true).unwrap_or(Truth::Yes)
            }
            other => other,
        }
    }

    /// Tests all that `steps` may name in `value`; `None` when they name nothing. Unless the rule
    /// `is_named` for this argument, a value that has no members is just something else.
    pub(crate) fn in_any_spelling(
        &self,
        value: &Value,
        steps: &[String],
        is_named: bool,
    ) -> Option<Truth> {
        let Some(step) = steps.first() else { return Some(self.whole(value)) };
        if !self.given.effort.spend(1) {
            return Some(Truth::Unknown);
        }
        let combine = |left, right| self.purpose.combine(left, right);
        match value {
            Value::Object(members) if !self.afford(members) || self.hides_member(members, step) => {
                Some(Truth::Unknown)
            }
            Value::Object(members) => (members.iter())
                .filter_map(|(key, it)| match names::enter(steps, key) {
                    Some(rest) => self.in_any_spelling(it, rest, true),
                    // To a form and to PHP, `{"0": …}` is a list.
                    None if key.parse::<i64>().is_ok() => self.in_any_spelling(it, steps, false),
                    None => None,
                })
                .reduce(combine),
            Value::Array(items) if !self.given.effort.spend(items.len()) => Some(Truth::Unknown),
            Value::Array(items) => items
                .iter()
                .filter_map(|it| self.in_any_spelling(it, steps, is_named))
                .reduce(combine),
            Value::Null => None,
            Value::Bool(_) | Value::Number(_) | Value::String(_) => {
                is_named.then_some(Truth::Unknown)
            }
        }
    }

    /// Tests what `steps` name inside the member `key`, which may be the first of them. Other
    /// objects may lie before each step, as `and` does in `filter: {and: [{tenant: …}]}`.
    pub(crate) fn below(&self, key: &str, value: &Value, steps: &[String]) -> Option<Truth> {
        let rest = names::enter(steps, key).filter(|rest| !rest.is_empty());
        let answers = rest.into_iter().chain([steps]).filter_map(|it| self.at_any_depth(value, it));
        answers.reduce(|left, right| self.purpose.combine(left, right))
    }

    fn at_any_depth(&self, value: &Value, steps: &[String]) -> Option<Truth> {
        let combine = |left, right| self.purpose.combine(left, right);
        match value {
            Value::Object(members) => {
                let here = self.in_any_spelling(value, steps, false);
                if here == Some(Truth::Unknown) {
                    return here;
                }
                let inner = members.iter().filter_map(|(key, it)| self.below(key, it, steps));
                inner.chain(here).reduce(combine)
            }
            Value::Array(items) if !self.given.effort.spend(items.len()) => Some(Truth::Unknown),
            Value::Array(items) => {
                items.iter().filter_map(|it| self.at_any_depth(it, steps)).reduce(combine)
            }
            Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => None,
        }
    }

    /// A name may itself hold dots, so every reading of the path counts.
    fn inside(&self, parent: &Value, path: &str) -> Truth {
        match parent {
            _ if !self.given.effort.spend(2) => Truth::Unknown,
            Value::Object(members) => {
                let whole = members.get(path).map(|value| self.whole(value));
                let nested = path.match_indices('.').filter_map(|(dot, _)| {
                    let (name, rest) = (path.get(..dot)?, path.get(dot + 1..)?);
                    Some(self.inside(members.get(name.strip_suffix("[]").unwrap_or(name))?, rest))
                });
                self.purpose.fold(whole.into_iter().chain(nested))
            }
            Value::Array(items) => self.purpose.fold(items.iter().map(|it| self.inside(it, path))),
            Value::Null => Truth::No,
            Value::Bool(_) | Value::Number(_) | Value::String(_) => Truth::Unknown,
        }
    }

    fn whole(&self, value: &Value) -> Truth {
        self.each(value, false)
    }

    fn each(&self, value: &Value, is_item: bool) -> Truth {
        if let Value::Array(items) = value {
            return self.purpose.fold(items.iter().map(|item| self.each(item, true)));
        }
        let written = self.scalar(value);
        // A value that the rule itself lists was meant, whatever it holds.
        let is_settled =
            written == Truth::Unknown || (written == Truth::Yes && self.condition.is_list());
        let Some(text) = value.as_str().filter(|_| !is_settled) else { return written };
        let is_list = text.contains(self.delimiters()) && (is_item || self.takes_joined_list());
        let items = is_list.then(|| text.split(self.delimiters()).map(str::trim));
        let is_routed =
            self.purpose == Purpose::Restrict && self.parameter.location == Location::Path;
        let routed = is_routed.then(|| path::value_readings(text));
        let others = items.into_iter().flatten().map(Value::from);
        let others = others.chain(routed.into_iter().flatten().map(Value::from));
        self.purpose.fold([written].into_iter().chain(others.map(|other| self.scalar(&other))))
    }

    fn scalar(&self, value: &Value) -> Truth {
        if !self.given.effort.spend(self.condition.effort(value)) {
            return Truth::Unknown;
        }
        match (self.condition.test(value, self.purpose), self.purpose) {
            (Truth::No, Purpose::Restrict) => self.condition.lists_a_spelling_of(value).into(),
            (answer, _) => answer,
        }
    }

    fn afford(&self, members: &Map<String, Value>) -> bool {
        self.given.effort.spend(members.keys().map(|key| 1 + key.len() / 16).sum())
    }

    /// An object that is sent as `a,1,b,2` gains a member from a value such as `1,role,admin`.
    fn hides_member(&self, members: &Map<String, Value>, name: &str) -> bool {
        const MARKS: [char; 3] = [',', ';', '='];
        let is_joined = match self.parameter.location {
            Location::Path | Location::Header => true,
            _ => !self.parameter.explode && self.parameter.style != Some(Style::DeepObject),
        };
        let texts =
            members.iter().flat_map(|(key, it)| [Some(key.as_str()), it.as_str()]).flatten();
        // One delimiter is enough to turn every later value into a name.
        self.parameter.style.is_some()
            && is_joined
            && texts.clone().any(|text| text.contains(MARKS))
            && texts.flat_map(|text| text.split(MARKS)).any(|piece| names::same(piece, name))
    }

    /// What parts the items of a list. Servers decode `%2C` before they split, and many split on
    /// commas even where each item has a pair of its own. JSON has no delimiter to hide.
    fn delimiters(&self) -> &'static [char] {
        let is_json =
            || self.given.endpoint.body.as_ref().is_none_or(|it| wire::is_json(&it.media_type));
        match (self.parameter.location, self.parameter.style) {
            (Location::Argument | Location::Variable | Location::FieldArguments, _) => &[],
            (Location::Body | Location::BodyField, _) if is_json() => &[],
            (_, Some(Style::SpaceDelimited)) => &[',', ' '],
            (_, Some(Style::PipeDelimited)) => &[',', '|'],
            (_, Some(Style::TabDelimited)) => &[',', '\t'],
            (_, Some(Style::Matrix)) => &[',', ';'],
            (_, Some(Style::Label)) if self.parameter.explode => &[',', '.'],
            _ => &[','],
        }
    }

    /// Whether a lone string is sent just as a list would be.
    fn takes_joined_list(&self) -> bool {
        let branches = self.given.endpoint.definitions().branches(&self.parameter.schema);
        let is_array = |kind: &Value| kind == "array";
        branches.iter().filter_map(|branch| branch.get("type")).any(|kind| {
            is_array(kind) || kind.as_array().is_some_and(|kinds| kinds.iter().any(is_array))
        })
    }
}
