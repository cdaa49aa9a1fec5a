//! `$recursiveRef` and `$dynamicRef` are plain references where only one schema can be the target.

use std::collections::HashSet;

use serde_json::Value;

use super::Keywords;
use crate::compile::normalise::Normaliser;
use crate::{Bundle, pointer};

/// What the dynamic keywords of a schema come to.
pub(in crate::compile) enum Dynamic {
    /// It only declares an anchor.
    Anchor,
    /// It always refers to the schema at this pointer.
    Reference(String),
}

/// Nothing if the target depends on how the schema was reached, or if there is none.
pub(in crate::compile) fn dynamic_target(
    reader: &mut Normaliser<'_, '_>,
    at: &str,
    written: &Keywords,
) -> Option<Dynamic> {
    let Some(reference) = written.get("$dynamicRef").or_else(|| written.get("$recursiveRef"))
    else {
        return Some(Dynamic::Anchor);
    };
    let (bundle, reference) = (reader.bundle(), reference.as_str()?);
    // `$recursiveAnchor` is the anchor without a name.
    let candidates =
        bundle.dynamic_anchors(reference.split_once('#').map_or("/", |(_, name)| name));
    if !reader.may_look_at(candidates.len()) {
        return None;
    }
    let enclosing = pointer::ancestors(at).find(|above| candidates.iter().any(|it| it == above));
    let target = match (candidates, enclosing) {
        ([], _) => {
            let plain = bundle.resolve(at, reference).ok()?.pointer;
            (!bundle.is_api_root(&plain)).then_some(plain)?
        }
        ([only], _) => only.clone(),
        // Another anchor takes over only if evaluation can pass through it on the way here.
        (several, Some(own)) => {
            let others = several.iter().filter(|other| *other != own).cloned().collect();
            (!may_reach(reader, bundle, others, own)).then(|| own.to_owned())?
        }
        (_, None) => return None,
    };
    Some(Dynamic::Reference(target))
}

fn may_reach(
    reader: &mut Normaliser<'_, '_>,
    bundle: &Bundle,
    mut pending: Vec<String>,
    goal: &str,
) -> bool {
    let is_within = |inner: &str, outer: &str| pointer::ancestors(inner).any(|it| it == outer);
    let mut seen = HashSet::new();
    while let Some(at) = pending.pop() {
        if is_within(goal, &at) || is_within(&at, goal) {
            return true;
        }
        let Some(schema) = bundle.value_at(&at).filter(|_| seen.insert(at.clone())) else {
            continue;
        };
        for part in sr_model::walk::descendants(schema) {
            if !reader.may_look_at(1) {
                return true;
            }
            let reference = part.get("$ref").and_then(Value::as_str);
            pending.extend(reference.and_then(|it| Some(bundle.resolve(&at, it).ok()?.pointer)));
        }
    }
    false
}
