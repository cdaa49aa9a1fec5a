//! What trusted code adds to a contract.

use indexmap::IndexMap;
use serde::Deserialize;
use sr_model::{Effect, Endpoint, EndpointSpec, FieldAmendment, FieldSpec, Result, ToolSpec, walk};
use sr_schema::Fields;

use crate::names::Violations;

/// Effects and field knowledge for endpoints, by a glob on their names.
///
/// It has no way to express a destination, a parameter, a validation schema or an endpoint. Where
/// several globs match one endpoint, the later one wins.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Amendment(IndexMap<String, Entry>);

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    effect: Option<Effect>,
    aliases: Vec<String>,
    fields: IndexMap<String, FieldAmendment>,
}

impl Amendment {
    /// An amendment that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Classifies the `endpoints` that are unclassified, or makes their effect stricter.
    #[must_use]
    pub fn effect(mut self, endpoints: impl Into<String>, effect: Effect) -> Self {
        self.0.entry(endpoints.into()).or_default().effect = Some(effect);
        self
    }

    /// Gives the `endpoints` a further name that search finds them by.
    #[must_use]
    pub fn alias(mut self, endpoints: impl Into<String>, alias: impl Into<String>) -> Self {
        self.0.entry(endpoints.into()).or_default().aliases.push(alias.into());
        self
    }

    /// Describes the field `id` in those `endpoints` that have it. With a `schema`, it adds it.
    #[must_use]
    pub fn field(
        mut self,
        endpoints: impl Into<String>,
        id: impl Into<String>,
        field: FieldAmendment,
    ) -> Self {
        self.0.entry(endpoints.into()).or_default().fields.insert(id.into(), field);
        self
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The amended contract, or an `invalid_config` error that lists every violation.
    ///
    /// Applying it again to its own result changes nothing more.
    pub fn apply(&self, tool: &ToolSpec) -> Result<ToolSpec> {
        if self.is_empty() {
            return Ok(tool.clone());
        }
        let mut draft = tool.to_draft();
        let mut violations = Violations::of("amend");
        let originals: Vec<_> = tool.endpoints().collect();
        let matches: Vec<_> =
            self.0.keys().map(|glob| violations.matching(glob, &draft.endpoints)).collect();
        let entries = || self.0.iter().zip(&matches);

        // Fields are added first, so that any entry can describe them or what lies inside them.
        for ((_, entry), found) in entries() {
            for &at in found {
                if let Some((original, spec)) = originals.get(at).zip(draft.endpoints.get_mut(at)) {
                    entry.declare(original, spec, &mut violations);
                }
            }
        }
        let declared: Vec<_> = ToolSpec::new(draft.clone())?.endpoints().collect();
        for ((glob, entry), found) in entries() {
            for (id, field) in &entry.fields {
                let mut refusals = Vec::new();
                for &at in found {
                    if let Some((endpoint, spec)) =
                        declared.get(at).zip(draft.endpoints.get_mut(at))
                    {
                        match Fields::new(endpoint).get(id) {
                            Ok(present) => describe(spec, &present, field, &mut violations),
                            Err(refusal) => refusals.push(refusal),
                        }
                    }
                }
                if let Some(refusal) = refusals.first().filter(|_| refusals.len() == found.len()) {
                    let help = refusal.help().unwrap_or_default();
                    violations.push(format!(
                        "`{glob}` has no field `{id}`, and no `schema` adds it ({help})"
                    ));
                }
            }
        }
        violations.finish(tool.name())?;
        ToolSpec::new(draft)
    }
}

impl Entry {
    /// Sets the effect and adds fields, judged against the `original` contract.
    fn declare(&self, original: &Endpoint, spec: &mut EndpointSpec, violations: &mut Violations) {
        let name = &original.name;
        match self.effect {
            Some(effect) if may_become(original.effect, effect) => spec.effect = effect,
            Some(effect) => violations
                .push(format!("`{name}` is {} and cannot become {effect}", original.effect)),
            None => {}
        }
        add_aliases(&mut spec.aliases, self.aliases.clone());
        for (id, field) in &self.fields {
            let Some(schema) = &field.schema else { continue };
            let was_added = original.fields.get(id).is_some_and(|field| field.schema.is_some());
            let in_source = Fields::new(original).get(id).ok().filter(|_| !was_added);
            match in_source {
                Some(declared) if declared.schema == *schema => {}
                Some(_) => violations
                    .push(format!("`{name}` declares `{id}`, so its `schema` cannot be replaced")),
                None if schema.is_object()
                    && walk::descendants(schema).all(|s| s.get("$ref").is_none()) =>
                {
                    spec.fields.entry(id.clone()).or_default().schema = Some(schema.clone());
                }
                None => violations
                    .push(format!("the `schema` of `{id}` must be an object with no `$ref`")),
            }
        }
    }
}

fn may_become(declared: Effect, wanted: Effect) -> bool {
    match declared {
        Effect::Unclassified => true,
        Effect::ReadOnly => wanted != Effect::Unclassified,
        Effect::Mutating => matches!(wanted, Effect::Mutating | Effect::Destructive),
        Effect::Destructive => wanted == Effect::Destructive,
    }
}

/// Lays `given` over what earlier amendments said about the field.
fn describe(
    spec: &mut EndpointSpec,
    field: &FieldSpec,
    given: &FieldAmendment,
    violations: &mut Violations,
) {
    if let Some(conversion) = given.normalize {
        let holds_numbers =
            |types: &str| types.split('|').any(|t| matches!(t, "number" | "integer" | "array"));
        if !field.json_type.as_deref().is_none_or(holds_numbers) {
            violations.push(format!(
                "`{}` of `{}` is not a number, so it cannot be normalised",
                field.id, spec.name
            ));
        }
        if !conversion.scale.is_normal() || !conversion.offset.is_finite() {
            violations.push(format!(
                "`{}` needs a finite `offset` and a finite `scale` other than zero",
                field.id
            ));
        }
    }
    let given = given.clone();
    let known = spec.fields.entry(field.id.clone()).or_default();
    known.description = given.description.or(known.description.take());
    known.unit = given.unit.or(known.unit.take());
    known.semantic_id = given.semantic_id.or(known.semantic_id.take());
    known.source_type = given.source_type.or(known.source_type.take());
    known.license = given.license.or(known.license.take());
    known.normalize = given.normalize.or(known.normalize);
    known.qualifiers.extend(given.qualifiers);
    add_aliases(&mut known.aliases, given.aliases);
}

fn add_aliases(known: &mut Vec<String>, given: Vec<String>) {
    for alias in given {
        if !known.contains(&alias) {
            known.push(alias);
        }
    }
}
