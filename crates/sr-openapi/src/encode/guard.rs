//! Keeps a name that a caller chose from standing in for another parameter.
//!
//! An exploded or free-form object supplies its own keys. Unchecked, `filter: {"tenant": "x"}`
//! would override a pinned `tenant`, or set a parameter behind the back of a policy rule.

use std::collections::HashMap;

use serde_json::{Map, Value};
use sr_model::names::Key;
use sr_model::wire::METHOD_OVERRIDES;
use sr_model::{Location, ParameterSpec, Result, text};
use sr_schema::ValidCall;

use super::Argument;
use crate::layout::{self, Format, Layout};

pub(super) struct Guard<'a> {
    call: &'a ValidCall,
    reserved: &'a [String],
    /// Built when a caller first chooses a name, which most calls never do.
    protected: Option<Vec<(Key, Holder<'a>)>>,
    /// The argument that first chose each name.
    chosen: HashMap<String, &'a str>,
}

/// The argument that may send a name, with the name as it is declared. Credentials have none.
type Holder<'a> = Option<(&'a str, &'a str)>;

impl<'a> Guard<'a> {
    pub(super) fn new(call: &'a ValidCall, reserved: &'a [String]) -> Self {
        Self { call, reserved, protected: None, chosen: HashMap::new() }
    }

    /// Refuses a key of `argument` that would set, or overwrite, what belongs to another.
    pub(super) fn admit(&mut self, argument: &Argument<'a>, key: &str) -> Result<()> {
        let owner = argument.parameter;
        let is_whole = matches!(owner.location, Location::Body | Location::QueryString);
        let fields = declared_members(owner);
        let is_declared = !is_whole || fields.is_some_and(|all| all.contains_key(argument.name));
        if is_declared && key == argument.name {
            return Ok(());
        }
        let path = Key::new(key);
        if path.is_blank() {
            return Err(argument.invalid("has a key that is blank"));
        }
        // What the document itself puts above this argument's name is none of the caller's doing.
        let own = Some(Key::new(argument.name)).filter(|own| is_declared && path.sets(own));
        let protected = self.protected.get_or_insert_with(|| protected(self.call, self.reserved));
        let mut others = protected.iter().filter(|(name, holder)| {
            *holder != Some((&owner.name, argument.name))
                && !own.as_ref().is_some_and(|own| own.sets(name))
        });
        let is_taken = others.any(|(name, _)| path.overlaps(name));
        if is_taken || *self.chosen.entry(path.into_folded()).or_insert(&owner.name) != owner.name {
            let key = text::shorten(key, 100);
            let why = format!("would send the name {key:?}, which belongs to another parameter");
            return Err(argument.invalid(&why).with_help("leave that key out"));
        }
        Ok(())
    }
}

/// Servers often merge the query with a form, and some with the path and a JSON body too.
/// So the first two protect each other, and a pin protects its name wherever it is.
fn protected<'a>(call: &'a ValidCall, reserved: &[String]) -> Vec<(Key, Holder<'a>)> {
    let endpoint = call.endpoint();
    let body = endpoint.body.as_ref().and_then(|body| layout::load::<Layout>(&body.wire).ok());
    let has_form = matches!(body.and_then(|it| it.format), Some(Format::Form | Format::Multipart));
    let unheld = reserved.iter().map(String::as_str).chain(METHOD_OVERRIDES);
    let mut names: Vec<_> = unheld.map(|name| (Key::new(name), None)).collect();
    for parameter in &endpoint.parameters {
        let is_pinned = call.pinned().contains(&parameter.name);
        let has_own_name = match parameter.location {
            Location::Query => true,
            Location::BodyField => has_form || is_pinned,
            Location::Body | Location::QueryString => false,
            _ => is_pinned,
        };
        let members = declared_members(parameter).into_iter().flat_map(Map::keys);
        let held = members.chain(has_own_name.then_some(&parameter.wire_name));
        names.extend(held.map(|name| (Key::new(name), Some((&*parameter.name, &**name)))));
    }
    names.retain(|(path, _)| !path.is_blank());
    names
}

/// The [`Layout::fields`] of a form that is given whole.
fn declared_members(parameter: &ParameterSpec) -> Option<&Map<String, Value>> {
    parameter.wire.get("fields")?.as_object()
}
