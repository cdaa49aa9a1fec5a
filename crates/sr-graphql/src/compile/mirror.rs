//! The schema of a saved operation's result.
//!
//! It mirrors the operation, with one entry of `allOf` for each selection and its text beside it.
//! So a call can write the operation again, without what is hidden from its caller.

use std::collections::{BTreeMap, BTreeSet};

use apollo_compiler::ast::{self, Argument, DirectiveList};
use apollo_compiler::executable::{ExecutableDocument, Field, Operation, Selection, SelectionSet};
use apollo_compiler::parser::SourceSpan;
use apollo_compiler::schema::ExtendedType;
use apollo_compiler::{Name, Node};
use serde_json::{Value, json};
use sr_model::Schema;
use sr_resolve::Meter;

use super::types::{Keywords, Types, describe, in_lists, json_type, keywords};
use crate::keys::SAVED;

/// Bounds on an operation once its fragments are written out. A fragment is a level too.
const DEEPEST: usize = 24;
const MOST_SELECTIONS: usize = 2_000;
/// As many input fields are followed as when a pin is looked for in the argument of a root field.
const MOST_NESTED_MEMBERS: usize = 2_000;

/// Why an operation cannot be used, and where.
pub(super) type Fault = (String, Option<SourceSpan>);

pub(super) fn result_schema(
    document: &ExecutableDocument,
    operation: &Operation,
    types: &mut Types<'_>,
    meter: &Meter,
) -> Result<Keywords, Fault> {
    let mut mirror = Mirror { document, types, meter, room: MOST_SELECTIONS };
    Ok(keywords([
        ("type", "object".into()),
        ("allOf", mirror.selections(&operation.selection_set, DEEPEST)?),
        (SAVED, written(String::new(), &[], &operation.directives).into()),
    ]))
}

struct Mirror<'m, 'a> {
    document: &'m ExecutableDocument,
    types: &'m mut Types<'a>,
    meter: &'m Meter,
    room: usize,
}

impl Mirror<'_, '_> {
    fn selections(&mut self, set: &SelectionSet, levels: usize) -> Result<Value, Fault> {
        let too_large =
            || (format!("it has over {DEEPEST} levels or {MOST_SELECTIONS} selections"), None);
        let levels = levels.checked_sub(1).ok_or_else(too_large)?;
        let room = self.room.checked_sub(set.selections.len());
        self.room = room.filter(|_| !self.meter.is_exhausted()).ok_or_else(too_large)?;
        let mirrored = set.selections.iter().map(|selection| {
            let inner = match selection {
                Selection::Field(field) => {
                    let schema = self.field(&set.ty, field, levels)?;
                    let members = keywords([(field.response_key().as_str(), schema.into())]);
                    return Ok(Value::from(keywords([("properties", members.into())])));
                }
                Selection::InlineFragment(inline) => Some(&inline.selection_set),
                Selection::FragmentSpread(spread) => {
                    spread.fragment_def(self.document).map(|it| &it.selection_set)
                }
            };
            let inner = inner.ok_or_else(|| ("a fragment is not defined".to_owned(), None))?;
            let text = written(format!("... on {}", inner.ty), &[], selection.directives());
            Ok(keywords([(SAVED, text.into()), ("allOf", self.selections(inner, levels)?)]).into())
        });
        mirrored.collect()
    }

    fn field(&mut self, parent: &Name, field: &Field, levels: usize) -> Result<Keywords, Fault> {
        let Field { name, definition, selection_set, .. } = field;
        let mut schema = if selection_set.is_empty() {
            let untyped = || (format!("`{name}` has no output type"), name.location());
            self.types.output(field.ty()).ok_or_else(untyped)?
        } else {
            let inner = self.selections(selection_set, levels)?;
            in_lists(field.ty(), |ty| {
                keywords([("type", json_type(ty, &["object"])), ("allOf", inner)])
            })
        };
        describe(&mut schema, definition.description.as_ref(), &definition.directives);
        let head =
            field.alias.as_ref().map_or(name.to_string(), |alias| format!("{alias}: {name}"));
        let mut text = written(head, &field.arguments, &field.directives);
        text.extend(
            (!definition.arguments.is_empty()).then(|| ("passes".into(), self.passes(field))),
        );
        let origin = json!({"name": name.as_str(), "types": self.related_types(parent)});
        schema.extend(keywords([(Schema::ORIGIN, origin), (SAVED, text.into())]));
        for (_, value) in
            schema.iter().filter(|(key, _)| !["allOf", "items"].contains(&key.as_str()))
        {
            self.meter.spend_on(value);
        }
        Ok(schema)
    }

    /// Each name under which a field of `parent` may be hidden: the types that an object there can
    /// have, and the interfaces and unions of those.
    fn related_types(&self, parent: &Name) -> BTreeSet<String> {
        let (schema, mut objects) = (self.types.schema, self.types.possible_types(parent));
        objects.push(parent.clone());
        objects.sort();
        self.meter.spend(schema.types.len() / 16);
        let has = |name: &Name| objects.binary_search(name).is_ok();
        let unions = schema.types.values().filter_map(ExtendedType::as_union);
        let unions = unions.filter(|it| it.members.iter().any(|member| has(member)));
        let declared = objects.iter().filter_map(|name| schema.get_object(name));
        let interfaces = declared.flat_map(|it| &it.implements_interfaces).map(|it| &it.name);
        interfaces.chain(unions.map(|it| &it.name)).chain(&objects).map(Name::to_string).collect()
    }

    /// For each argument and input field that a pin could name, the variables that are passed for
    /// it. `null` stands for a literal.
    fn passes(&self, field: &Field) -> Value {
        let mut passes = BTreeMap::<_, Vec<_>>::new();
        for declared in &field.definition.arguments {
            passes.entry(declared.name.as_str()).or_default();
            for member in self.members_at_any_depth(declared.ty.inner_named_type()) {
                passes.entry(member).or_default();
            }
        }
        for (name, value) in given_values(&field.arguments) {
            let variable = value.as_variable().map(Name::as_str);
            passes.entry(name.as_str()).or_default().push(variable);
        }
        json!(passes)
    }

    /// The fields of an input type and of those inside it, the nearest first.
    fn members_at_any_depth(&self, ty: &Name) -> Vec<&str> {
        let schema = self.types.schema;
        let fields = |ty: &Name| schema.get_input_object(ty).into_iter().flat_map(|it| &it.fields);
        let (mut found, mut seen) = (Vec::from_iter(fields(ty)), BTreeSet::from([ty]));
        for next in 0..MOST_NESTED_MEMBERS {
            let Some(&(_, member)) = found.get(next) else { break };
            let inner = member.ty.inner_named_type();
            if seen.insert(inner) {
                found.extend(fields(inner));
            }
        }
        self.meter.spend(found.len());
        found.into_iter().map(|(name, _)| name.as_str()).collect()
    }
}

/// The text of a selection without what is inside it, and the variables that it uses.
fn written(mut text: String, arguments: &[Node<Argument>], marks: &DirectiveList) -> Keywords {
    let spell = |it: &Node<Argument>| format!("{}: {}", it.name, it.value.serialize().no_indent());
    if !arguments.is_empty() {
        text += &format!("({})", arguments.iter().map(spell).collect::<Vec<_>>().join(", "));
    }
    text.extend(marks.iter().map(|mark| format!(" {}", mark.serialize().no_indent())));
    let all = marks.iter().map(|mark| &mark.arguments[..]).chain([arguments]);
    let values = all.flat_map(given_values).filter_map(|(_, value)| value.as_variable());
    let variables: BTreeSet<_> = values.map(Name::as_str).collect();
    keywords([("text", text.into()), ("variables", variables.into_iter().collect())])
}

/// Each value in `arguments`, at any depth, with the name of the argument or member that holds it.
fn given_values(arguments: &[Node<Argument>]) -> Vec<(&Name, &ast::Value)> {
    let mut found: Vec<_> = arguments.iter().map(|it| (&it.name, &*it.value)).collect();
    let mut next = 0;
    while let Some(&(name, value)) = found.get(next) {
        next += 1;
        found.extend(value.as_list().into_iter().flatten().map(|item| (name, &**item)));
        found.extend(value.as_object().into_iter().flatten().map(|(name, it)| (name, &**it)));
    }
    found
}
