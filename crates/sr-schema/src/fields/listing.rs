//! Lists fields, with work and memory that do not multiply when many of them share a schema.

use std::{collections::VecDeque, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};
use sr_model::{FieldSpec, Schema, text::shorten};

use super::{Fields, LONGEST_ID, MOST_NESTED_ARRAYS, any_of};
use crate::id::{self, Segment};
use crate::lookup::Found;
use crate::place::{Place, address};

/// Recursive schemas have more paths than can be listed.
const MOST_LISTED: usize = 10_000;
/// The characters of a listed field's description.
const LONGEST_DESCRIPTION: usize = 4_000;

/// The schemas whose members have been listed on the way to a field, innermost first.
struct Above {
    holders: FxHashSet<usize>,
    outer: Option<Rc<Above>>,
}

impl Above {
    fn levels(innermost: Option<&Self>) -> impl Iterator<Item = &FxHashSet<usize>> {
        std::iter::successors(innermost, |it| it.outer.as_deref()).map(|it| &it.holders)
    }
}

impl Fields<'_> {
    pub(super) fn listing(
        &self,
        path: Vec<Segment>,
        start: Place<'_>,
        limit: usize,
    ) -> Vec<FieldSpec> {
        let (record, is_list) = self.record();
        let (record, mut shared) = (record.for_listing(), FxHashMap::default());
        let spec = |found: Found<'_>| {
            let schema = match self.hidden.reaches_into(&id::of(&found.path)) {
                true => self.schema_of(&found),
                false => {
                    let key: Vec<_> = found.schemas.iter().copied().map(address).collect();
                    shared.entry(key).or_insert_with(|| self.schema_of(&found)).clone()
                }
            };
            self.spec(&record, found, schema, is_list, LONGEST_DESCRIPTION)
        };
        self.breadth_first(path, start, limit).into_iter().map(spec).collect()
    }

    pub(super) fn breadth_first<'s>(
        &self,
        path: Vec<Segment>,
        start: Place<'s>,
        limit: usize,
    ) -> Vec<Found<'s>> {
        let (start, mut found) = (start.for_listing(), Vec::new());
        let mut pending = VecDeque::from([(path, start.branches.clone(), None::<Rc<Above>>)]);
        while let Some((mut parents, schemas, mut above)) = pending.pop_front() {
            let mut place = start.to(schemas);
            for _ in 0..=MOST_NESTED_ARRAYS {
                place.branches.retain(|branch| {
                    !Above::levels(above.as_deref()).any(|it| it.contains(&address(branch)))
                });
                let holders = place.branches.iter().filter(|it| it.get("properties").is_some());
                let holders: FxHashSet<_> = holders.copied().map(address).collect();
                if !holders.is_empty() {
                    above = Some(Rc::new(Above { holders, outer: above }));
                }
                // A longer name cannot be selected.
                for (name, schemas) in place.members_named_within(LONGEST_ID) {
                    if found.len() >= limit.min(MOST_LISTED) {
                        return found;
                    }
                    let path = [&parents[..], &[Segment::Key(name.to_owned())]].concat();
                    let id = id::of(&path);
                    if self.hidden.is_empty() || !self.hidden.hides(&id) {
                        if id.len() < LONGEST_ID {
                            pending.push_back((path.clone(), schemas.clone(), above.clone()));
                        }
                        found.push(Found { path, schemas, free_steps: 0 });
                    }
                }
                place = place.items();
                if place.is_empty() || parents.is_empty() {
                    break;
                }
                parents.push(Segment::Items);
            }
        }
        found
    }

    pub(super) fn schema_of(&self, found: &Found<'_>) -> Schema {
        let (schema, id) = (any_of(found.schemas.clone()), id::of(&found.path));
        self.hidden.conceal(self.endpoint.definitions(), schema, &id).into()
    }

    pub(super) fn spec<'s>(
        &self,
        record: &Place<'s>,
        Found { path, schemas, .. }: Found<'s>,
        schema: Schema,
        is_list: bool,
        description_chars: usize,
    ) -> FieldSpec {
        let place = record.to(schemas.iter().copied());
        let types: Vec<_> = place.types().into_iter().collect();
        let steps = is_list.then_some(&Segment::Items).into_iter().chain(&path);

        let mut field = FieldSpec::default();
        field.id = id::of(&path);
        field.path = steps
            .map(|step| if let Segment::Key(key) = step { key } else { "*" }.to_owned())
            .collect();
        field.json_type = (!types.is_empty()).then(|| types.join("|"));
        field.arguments = (self.open_arguments(&schemas).into_iter())
            .map(|(name, (_, is_required))| [name, if is_required { "!" } else { "" }].concat())
            .collect();
        field.schema = schema;
        let description = place.text(&["description"]).unwrap_or_default();
        field.description = shorten(description, description_chars).into_owned();
        field.unit = place.text(&["unit", "x-unit", "x-optimade-unit"]).map(str::to_owned);
        field.identifier = field.path.last().is_some_and(|name| is_identifier(name));
        if let Some(amended) = self.endpoint.fields.get(&field.id).cloned() {
            field.description = amended.description.unwrap_or(field.description);
            // A converted value is no longer in the unit that its source declares.
            field.unit = amended.unit.or(field.unit.filter(|_| amended.normalize.is_none()));
            field.semantic_id = amended.semantic_id;
            field.aliases = amended.aliases;
            field.qualifiers = amended.qualifiers;
            field.source_type = amended.source_type;
            field.license = amended.license;
        }
        field
    }
}

fn is_identifier(name: &str) -> bool {
    matches!(name, "id" | "uuid" | "key") || name.ends_with("_id")
}
