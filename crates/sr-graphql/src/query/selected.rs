//! The query for a root field, made from the fields that the caller selected.

use std::collections::HashMap;

use serde_json::{Map, Value};
use sr_model::{Definitions, Error, ErrorCode, Location, Result};
use sr_schema::{Selection, ValidCall};

use super::choice::{Chooser, Wants, step};
use super::types::{self, Composite};
use super::variables::Variables;
use super::{BACKWARDS, Connection, FORWARDS, Item, Kind, Query, checked, defaults, is_mutation};
use crate::keys::TYPENAME;

const MOST_FIELDS: usize = 2_000;
/// A query with this many fields gets only those that were named.
const MOST_DEFAULT_FIELDS: usize = 400;
/// The types that are looked at, times the ids that are looked for in them.
const MOST_STEPS: usize = 1_000_000;
/// An interface with more types is asked only for its own fields, unless others are named.
const FEW_TYPES: usize = 8;

pub(super) fn query<'a>(
    call: &'a ValidCall,
    selection: &'a Selection,
    result: &'a Value,
) -> Result<Query<'a>> {
    let (endpoint, ids) = (selection.endpoint(), selection.ids());
    let mut writer = Writer {
        call,
        chooser: Chooser::new(call, selection),
        definitions: endpoint.definitions(),
        variables: Variables::default(),
        connections: Vec::new(),
        has_aliases: false,
        fields: 0,
        steps: 0,
    };
    let own = endpoint.parameters.iter().filter(|it| it.location == Location::Variable);
    let given = own.clone().filter_map(|it| {
        Some((it.wire_name.as_str(), &*it.schema, call.arguments().get(&it.name)?))
    });
    let name = checked(&endpoint.source_name)?;
    let text = format!("{name}{}", writer.variables.pass("", given.collect())?);

    // A field that is given arguments is meant, even if only its parent is selected.
    let leads_on = |key: &str| ids.iter().any(|id| is_below(id, key));
    let with_arguments = call.field_arguments().keys().filter(|key| !leads_on(key));
    let named = ids.iter().chain(with_arguments).map(String::as_str).collect();
    let wants = Wants { named, default: ids.is_empty().then_some(0), is_listed: false };
    let declared: Vec<_> = own.map(|it| it.wire_name.as_str()).collect();
    let mut inside = writer.inside("", result, wants, &declared, Some(call.arguments()))?;
    if inside.is_empty() && Composite::of(result, writer.definitions).is_some() {
        inside.push(Item::typename());
    }
    Ok(Query {
        head: super::head(endpoint, "", &writer.variables.declarations),
        items: vec![Item { kind: Kind::Field { name, key: name.to_owned() }, text, inside }],
        variables: writer.variables.values,
        root: Some(name),
        connections: writer.connections,
        has_aliases: writer.has_aliases,
    })
}

/// The keys of one selection set, fragments included. A scalar without arguments has its type.
type Keys = HashMap<String, Option<String>>;

struct Writer<'a> {
    call: &'a ValidCall,
    chooser: Chooser<'a>,
    definitions: &'a Definitions,
    variables: Variables,
    connections: Vec<Connection>,
    has_aliases: bool,
    fields: usize,
    steps: usize,
}

impl<'a> Writer<'a> {
    /// The selections inside the field `id`, which `declares` arguments and is `given` some.
    fn inside(
        &mut self,
        id: &str,
        field: &'a Value,
        mut wants: Wants<'a>,
        declares: &[&str],
        given: Option<&Map<String, Value>>,
    ) -> Result<Vec<Item<'a>>> {
        let Some(ty) = Composite::of(field, self.definitions) else { return Ok(Vec::new()) };
        let (lists, is_mutation) =
            (types::lists(field).count() - 1, is_mutation(self.call.endpoint()));
        wants.is_listed |= lists > 0;
        wants.default.take_if(|_| is_mutation && ty.groups_mutations(self.definitions));

        let is_given = |name| given.and_then(|all| all.get(name)).is_some_and(|it| !it.is_null());
        let direction = if is_given("last") && !is_given("first") { &BACKWARDS } else { &FORWARDS };
        let is_records =
            |id: &&str| step(id).is_some_and(|it| it != "pageInfo" && it != "totalCount");
        let is_followed =
            !wants.is_listed && !is_mutation && declares.contains(&direction.argument);
        if ty.has("pageInfo")
            && (wants.default.is_some() || (is_followed && wants.named.iter().any(is_records)))
        {
            wants.named.extend([direction.has_more, direction.cursor]);
            let connection = Connection { id: id.to_owned(), direction };
            if is_followed && !self.connections.contains(&connection) {
                self.connections.push(connection);
            }
        }
        let prefix =
            if id.is_empty() { String::new() } else { format!("{id}{}.", "[]".repeat(lists)) };
        self.selections(ty, &prefix, &wants)
    }

    fn selections(
        &mut self,
        ty: Composite<'a>,
        at: &str,
        wants: &Wants<'a>,
    ) -> Result<Vec<Item<'a>>> {
        let (members, mut keys) = (ty.members(self.definitions), Keys::new());
        self.steps += (members.len() + 1) * (wants.named.len() + 1);
        let mut own = self.chooser.wanted(ty, at, wants, self.room_for(defaults::most_scalars(1)));
        own.retain(|&(name, _)| self.chooser.is_the_same_in(&members, ty, name));
        let mut items = Vec::from_iter(ty.has(TYPENAME).then(Item::typename));
        items.extend(self.fields(ty, &own, at, wants, &mut keys)?);

        let is_interface = ty.fields.len() > 1;
        let most = if is_interface && members.len() > FEW_TYPES {
            0
        } else {
            defaults::most_scalars(members.len())
        };
        for &member in &members {
            let mut names = self.chooser.wanted(member, at, wants, self.room_for(most));
            names.retain(|(name, _)| own.iter().all(|(asked, _)| asked != name));
            let inside = self.fields(member, &names, at, wants, &mut keys)?;
            if !inside.is_empty() {
                let text = format!("... on {}", checked(member.name)?);
                items.push(Item { kind: Kind::Fragment(Some(member.name)), text, inside });
            }
        }
        Ok(items)
    }

    fn fields(
        &mut self,
        ty: Composite<'a>,
        names: &[(&'a str, bool)],
        at: &str,
        wants: &Wants<'a>,
        keys: &mut Keys,
    ) -> Result<Vec<Item<'a>>> {
        let mut items = Vec::new();
        for &(name, is_default) in names {
            let Some(field) = ty.fields.get(name) else { continue };
            self.count_field()?;
            let (id, is_whole) = (format!("{at}{name}"), wants.named.contains(&name));
            let way = format!("{name}{}.", "[]".repeat(types::lists(field).count() - 1));
            let named: Vec<_> = wants.named.iter().filter_map(|id| id.strip_prefix(&way)).collect();
            let deeper = wants.default.filter(|_| is_default).map(|level| level + 1);
            let default = if is_whole { Some(0) } else { deeper };
            let inner = Wants { named, default, is_listed: wants.is_listed };

            let given = self.call.field_arguments().get(&id);
            let declared: Vec<_> = types::arguments(field).map(|(name, ..)| name).collect();
            let mut inside = self.inside(&id, field, inner, &declared, given)?;
            if inside.is_empty() && Composite::of(field, self.definitions).is_some() {
                if is_default && !is_whole {
                    continue;
                }
                inside.push(Item::typename());
            }
            let passed = types::arguments(field)
                .filter_map(|(name, schema, _)| Some((name, schema, given?.get(name)?)));
            let arguments = self.variables.pass(&id, passed.collect())?;
            let is_plain = inside.is_empty() && arguments.is_empty();
            let key =
                take_key(keys, checked(name)?, is_plain.then(|| types::spell(field)).transpose()?);
            self.has_aliases |= key != name;
            let alias = if key == name { String::new() } else { format!("{key}: ") };
            let text = format!("{alias}{name}{arguments}");
            items.push(Item { kind: Kind::Field { name, key }, text, inside });
        }
        Ok(items)
    }

    fn room_for(&self, default_scalars: usize) -> usize {
        if self.fields < MOST_DEFAULT_FIELDS { default_scalars } else { 0 }
    }

    fn count_field(&mut self) -> Result<()> {
        self.fields += 1;
        if self.fields <= MOST_FIELDS && self.steps <= MOST_STEPS {
            return Ok(());
        }
        let message = format!("the query would be too large; it may have {MOST_FIELDS} fields");
        Err(Error::new(ErrorCode::LimitExceeded, message)
            .with_help("select fewer fields; one of a union is asked of each type that has it"))
    }
}

/// The key for a field in a reply. Fields of different fragments may share one only if they have
/// the same shape (section 5.3.2 of the specification), which is certain for equal scalars.
fn take_key(keys: &mut Keys, name: &str, scalar: Option<String>) -> String {
    let mut key = name.to_owned();
    while keys.get(&key).is_some_and(|taken| taken.is_none() || *taken != scalar) {
        key = format!("{key}_{}", keys.len());
    }
    keys.insert(key.clone(), scalar);
    key
}

fn is_below(id: &str, parent: &str) -> bool {
    id.strip_prefix(parent).is_some_and(|rest| rest.starts_with(['.', '[']))
}
