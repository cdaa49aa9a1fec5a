//! Endpoint names. Each depends on its own operation alone, unless another wants the same one.

use std::collections::HashMap;

use sr_model::HttpRoute;

use super::draft::Operation;
use crate::codes;
use crate::template::{Piece, pieces};

/// The name of an operation with no `operationId`: `GET /pets/{id}` is `get_pets_by_id`.
pub(super) fn derived(route: &HttpRoute) -> String {
    let method = route.method.to_lowercase();
    let texts = pieces(&route.path).flat_map(|piece| match piece {
        Piece::Literal(text) => ["", text],
        Piece::Variable(name) => ["by", name],
    });
    let words = [&*method].into_iter().chain(texts);
    let words = words.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// Makes names distinct. The strongest claim to a name keeps it if it is alone; the others get a
/// hash of their method and path. Among equals none keeps it, so that neither reordering nor a new
/// sibling can make a name, and the policy rules that quote it, mean another operation.
pub(super) fn assign(operations: &mut [Operation]) {
    // The second round is for a document that spells out one of the first round's names.
    for (hash_digits, may_keep) in [(8, true), (64, false)] {
        let mut claims: HashMap<String, Vec<&mut Operation>> = HashMap::new();
        for operation in operations.iter_mut() {
            claims.entry(operation.spec.name.clone()).or_default().push(operation);
        }
        for (name, mut rivals) in claims.into_iter().filter(|(_, rivals)| rivals.len() > 1) {
            rivals.sort_by_key(|operation| weakness(operation));
            let has_winner = matches!(&rivals[..], [a, b, ..] if weakness(a) < weakness(b));
            for operation in rivals.into_iter().skip((may_keep && has_winner).into()) {
                set_apart(operation, &name, hash_digits);
            }
        }
    }
}

fn weakness(operation: &Operation) -> (bool, bool) {
    (!operation.has_id, operation.spec.name != operation.spec.source_name)
}

fn set_apart(operation: &mut Operation, wanted: &str, hash_digits: usize) {
    let Some(HttpRoute { method, path, .. }) = &operation.spec.http else { return };
    let hash = blake3::hash(format!("{method} {path}").as_bytes()).to_hex();
    let name = format!("{wanted}_{:.hash_digits$}", hash.as_str());
    let message = format!("another operation is named `{wanted}` too, so this one is `{name}`");
    operation.note(codes::NAME_CLASH, &operation.pointer.clone(), message);
    operation.spec.name = name;
}
