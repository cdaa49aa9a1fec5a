//! Finds the types whose fields may be mutations themselves, as in `mutation { admin { purge } }`.
//!
//! A schema does not say so, and such a field must run only when it is named. So a type in doubt
//! counts as a group, which costs it only its default fields.

use apollo_compiler::Name;
use apollo_compiler::ast::OperationType;
use apollo_compiler::collections::HashSet;

use super::types::{FieldMap, Types, fields_of};

const GROUP_NAMES: [&str; 3] = ["Mutations", "Operations", "Ops"];
const RESULT_NAMES: [&str; 5] = ["Error", "Payload", "Response", "Result", "_response"];
/// Fields that show a type to be a record, or the report of what a mutation did.
const RESULT_FIELDS: [&str; 8] =
    ["id", "ok", "success", "error", "errors", "userErrors", "message", "clientMutationId"];
#[rustfmt::skip]
const COMMANDS: [&str; 28] = [
    "activate", "add", "approve", "archive", "ban", "cancel", "clear", "close", "create",
    "deactivate", "delete", "destroy", "disable", "drop", "enable", "flush", "publish", "purge",
    "reindex", "remove", "reset", "restart", "revoke", "run", "send", "stop", "update", "wipe",
];

pub(super) fn find(types: &Types<'_>) -> HashSet<Name> {
    let Some(root) = types.schema.root_operation(OperationType::Mutation) else {
        return HashSet::default();
    };
    let readable = readable(types);
    let is_group = |name: &Name, is_given_nothing: bool| {
        // An interface or a union is judged by its object types.
        let Some(object) = types.schema.get_object(name) else { return false };
        // Graphene calls the result of a mutation `CreateUserMutation`.
        ends_with_any(name, &GROUP_NAMES)
            || (is_given_nothing && name.ends_with("Mutation"))
            || (!readable.contains(name) && may_act(name, &object.fields, is_given_nothing))
    };
    let inner = types.schema.types.keys().filter(|name| !types.is_root(name));
    let mut groups: HashSet<_> = inner.filter(|name| is_group(name, false)).cloned().collect();
    let mut pending: Vec<_> = groups.iter().chain([root]).cloned().collect();
    let mut seen = HashSet::default();
    while let Some(holder) = pending.pop() {
        let members = fields(types, &holder).into_iter().flat_map(|it| it.values());
        let bare = members.filter(|it| it.arguments.is_empty()).map(|it| it.ty.inner_named_type());
        for target in bare.filter(|it| !types.is_root(it) && seen.insert(*it)) {
            for name in types.possible_types(target).into_iter().chain([target.clone()]) {
                if is_group(&name, true) && groups.insert(name.clone()) {
                    pending.push(name);
                }
            }
        }
    }
    groups
}

/// Whether the fields of a type that only mutations return may do something. It
/// `is_given_nothing` if a mutation without arguments returns it.
fn may_act(name: &str, fields: &FieldMap, is_given_nothing: bool) -> bool {
    let takes_arguments = fields.values().any(|it| !it.arguments.is_empty());
    if ends_with_any(name, &RESULT_NAMES) {
        return is_given_nothing && takes_arguments;
    }
    let is_command = |name: &Name| {
        let first_word = name.split(|c: char| !c.is_ascii_lowercase()).next();
        first_word.is_some_and(|it| COMMANDS.contains(&it))
    };
    takes_arguments
        || fields.keys().any(is_command)
        || (is_given_nothing && !RESULT_FIELDS.iter().any(|it| fields.contains_key(*it)))
}

/// The types that a query can return, whose fields only read.
fn readable(types: &Types<'_>) -> HashSet<Name> {
    let mut pending = Vec::from_iter(types.schema.root_operation(OperationType::Query).cloned());
    let mut found: HashSet<_> = pending.iter().cloned().collect();
    while let Some(name) = pending.pop() {
        let members = fields(types, &name).into_iter().flat_map(|it| it.values());
        let next = members.map(|it| it.ty.inner_named_type().clone());
        let next = next.chain(types.possible_types(&name));
        pending.extend(next.filter(|it| !types.is_root(it) && found.insert(it.clone())));
    }
    found
}

fn fields<'a>(types: &Types<'a>, name: &Name) -> Option<&'a FieldMap> {
    types.schema.types.get(name).and_then(fields_of)
}

fn ends_with_any(name: &str, ends: &[&str]) -> bool {
    ends.iter().any(|end| name.ends_with(end))
}
