//! `readOnly` and `writeOnly`: one schema means one thing in a request and another in a response.
//!
//! A definition that differs, or that reaches one that does, gets a variant such as `Pet@request`.
//! All others stay shared between the directions, and nothing is inlined.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use sr_model::walk::{self, Key};
use sr_model::{Definitions, Schema, Slip};
use sr_resolve::Meter;

use super::draft::Operation;
use super::shapes::Shapes;

type Names = BTreeSet<String>;

#[derive(Clone, Copy, Eq, PartialEq)]
enum Direction {
    /// A `readOnly` property is not required, and only a lenient reading accepts it.
    Request,
    /// A `writeOnly` property is not required.
    Response,
}

impl Direction {
    fn flag(self) -> &'static str {
        match self {
            Self::Request => "readOnly",
            Self::Response => "writeOnly",
        }
    }

    fn is_flagged(self, schema: &Value) -> bool {
        walk::member(schema, self.flag()) == Some(&Value::Bool(true))
    }
}

/// Rewrites the operations' schemas, and says whether definitions were added.
pub(super) fn specialise(
    definitions: &mut Definitions,
    operations: &mut [Operation],
    is_lenient: bool,
    meter: &Meter,
) -> bool {
    let graph = Graph::new(definitions);
    let mut requests = Specialiser::new(Direction::Request, !is_lenient, &graph, meter);
    let mut responses = Specialiser::new(Direction::Response, false, &graph, meter);
    for operation in operations {
        if operation.request_schemas().fold(false, |any, schema| requests.apply(schema) | any) {
            operation.mends(Slip::ReadOnly, "`readOnly` properties are optional, and may be given");
        }
        operation.response_schemas().for_each(|schema| _ = responses.apply(schema));
    }
    let variants = [requests.into_variants(), responses.into_variants()].concat();
    let has_variants = !variants.is_empty();
    for (name, schema) in variants {
        definitions.insert(name, schema);
    }
    has_variants
}

/// Which definitions refer to which, and which hold a flag.
struct Graph<'d> {
    definitions: &'d Definitions,
    referrers: FxHashMap<&'d str, Vec<&'d str>>,
    flagged: Vec<(Direction, &'d str)>,
}

impl<'d> Graph<'d> {
    fn new(definitions: &'d Definitions) -> Self {
        let mut graph = Self { definitions, referrers: FxHashMap::default(), flagged: Vec::new() };
        for (name, schema) in definitions.iter() {
            for part in walk::descendants(schema) {
                if let Some(target) = Schema::referenced_name(part) {
                    graph.referrers.entry(target).or_default().push(name);
                }
                let directions = [Direction::Request, Direction::Response].into_iter();
                graph.flagged.extend(directions.filter(|d| d.is_flagged(part)).map(|d| (d, name)));
            }
        }
        graph
    }

    /// These definitions, and all that reach one of them.
    fn reaching(&self, mut pending: Vec<&'d str>) -> FxHashSet<&'d str> {
        let mut found = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(self.referrers.get(name).into_iter().flatten());
            }
        }
        found
    }
}

struct Specialiser<'d> {
    direction: Direction,
    /// Whether a flagged property is refused, as opposed to merely not required.
    refuses: bool,
    definitions: &'d Definitions,
    meter: &'d Meter,
    /// The definitions that reach a flag.
    suspects: FxHashSet<&'d str>,
    /// The definitions that reach one that a flag really changes.
    differing: FxHashSet<&'d str>,
    named: FxHashSet<String>,
    /// Variants to write: the name, the original, and what its surroundings leave out.
    pending: Vec<(String, &'d Schema, Names)>,
}

impl<'d> Specialiser<'d> {
    fn new(direction: Direction, refuses: bool, graph: &Graph<'d>, meter: &'d Meter) -> Self {
        let flagged = graph.flagged.iter().filter(|(flag, _)| *flag == direction);
        let suspects = graph.reaching(flagged.map(|(_, name)| *name).collect());
        let mut this = Self {
            direction,
            refuses,
            definitions: graph.definitions,
            meter,
            suspects: FxHashSet::default(),
            differing: FxHashSet::default(),
            named: FxHashSet::default(),
            pending: Vec::new(),
        };
        let changed = graph.definitions.iter().filter(|(name, schema)| {
            suspects.contains(name) && this.edit(&mut Value::clone(schema), &Names::new())
        });
        this.differing = graph.reaching(changed.map(|(name, _)| name).collect());
        this.suspects = suspects;
        this
    }

    /// Adapts a schema, and says whether it reaches a flag.
    fn apply(&mut self, schema: &mut Schema) -> bool {
        let is_suspect = |part: &Value| {
            self.direction.is_flagged(part)
                || Schema::referenced_name(part).is_some_and(|name| self.suspects.contains(name))
        };
        let reaches_flag = walk::descendants(schema).any(is_suspect);
        if reaches_flag {
            self.edit(schema.make_mut(), &Names::new());
        }
        reaches_flag
    }

    fn into_variants(mut self) -> Vec<(String, Schema)> {
        let mut variants = Vec::new();
        while let Some((name, original, left_out)) = self.pending.pop()
            && self.meter.spend_on(original)
        {
            let mut schema = Value::clone(original);
            self.edit(&mut schema, &left_out);
            variants.push((name, schema.into()));
        }
        variants
    }

    /// Adapts a schema and says whether it changed. `around` holds the properties that the schemas
    /// around it flag for the same object, as when one `allOf` part requires what another declares.
    fn edit(&mut self, schema: &mut Value, around: &Names) -> bool {
        let composes = ["properties", "required", "allOf", "oneOf", "anyOf"];
        let mut left_out = around.clone();
        let mut changed = false;
        if self.meter.spend(around.len()) && composes.iter().any(|key| schema.get(key).is_some()) {
            left_out.extend(self.flagged(self.shapes().properties(schema)));
            changed |= self.relax_required(schema, &left_out);
        }
        changed |= self.redirect(schema, &left_out);
        walk::children_mut(schema, |step, child| {
            changed |= match (step.keyword, step.key) {
                // Conditions and negations would change their meaning.
                ("if" | "not", _) => false,
                ("allOf" | "anyOf" | "oneOf" | "then" | "else" | "dependentSchemas", _) => {
                    self.edit(child, &left_out)
                }
                ("properties", Key::Name(name)) if left_out.contains(name) && self.bars(child) => {
                    *child = Value::Bool(false);
                    true
                }
                _ => self.edit(child, &Names::new()),
            };
        });
        changed
    }

    /// A flagged constant stays allowed: it may be what tells the branches of a union apart.
    fn bars(&self, property: &Value) -> bool {
        self.refuses && self.shapes().constant(property).is_none()
    }

    fn relax_required(&self, schema: &mut Value, left_out: &Names) -> bool {
        let is_union = schema.get("oneOf").or_else(|| schema.get("anyOf")).is_some();
        let mut in_branches = Names::new();
        if is_union && schema.get("required").is_some() {
            in_branches = self.flagged(self.shapes().possible_properties(schema));
        }
        let Some(Value::Array(required)) = schema.get_mut("required") else { return false };
        let before = required.len();
        let is_left_out = |name: &str| left_out.contains(name) || in_branches.contains(name);
        required.retain(|name| !name.as_str().is_some_and(is_left_out));
        required.len() < before
    }

    /// Points a `$ref` at its target's variant, if that needs one here.
    fn redirect(&mut self, schema: &mut Value, left_out: &Names) -> bool {
        let Some(name) = Schema::referenced_name(schema) else { return false };
        let Some(target) = self.definitions.get(name) else { return false };
        let unknown = self.unknown_to(target, left_out);
        if unknown.is_empty() && !self.differing.contains(name) {
            return false;
        }
        let mut variant = match self.direction {
            Direction::Request => format!("{name}@request"),
            Direction::Response => format!("{name}@response"),
        };
        if !unknown.is_empty() {
            let hash = blake3::hash(Value::from_iter(unknown.clone()).to_string().as_bytes());
            variant = format!("{variant}-{:.12}", hash.to_hex().as_str());
        }
        if let Some(reference) = schema.get_mut("$ref") {
            *reference = [Schema::REF_PREFIX, &variant].concat().into();
        }
        if self.named.insert(variant.clone()) {
            self.pending.push((variant, target, unknown));
        }
        true
    }

    /// The names among `left_out` that a definition requires without flagging them itself.
    fn unknown_to(&self, definition: &Value, left_out: &Names) -> Names {
        if left_out.is_empty() {
            return Names::new();
        }
        let own = self.flagged(self.shapes().properties(definition));
        let required = self.shapes().possibly_required(definition).into_iter();
        required.filter(|it| left_out.contains(*it) && !own.contains(*it)).map(Into::into).collect()
    }

    fn flagged(&self, properties: Vec<(&str, &Value)>) -> Names {
        let is_flagged = |schema| self.shapes().is_marked(schema, self.direction.flag());
        properties
            .into_iter()
            .filter(|(_, it)| is_flagged(it))
            .map(|(name, _)| name.into())
            .collect()
    }

    fn shapes(&self) -> Shapes<'d> {
        Shapes::new(self.definitions, self.meter)
    }
}
