//! Mutates a document as a tree, since changed bytes rarely get past the parser.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

const KEYWORDS: &str = "$ref $id $anchor $schema $defs $dynamicRef definitions type properties \
    additionalProperties patternProperties propertyNames unevaluatedProperties required items \
    prefixItems additionalItems contains allOf anyOf oneOf not if then else dependencies enum const \
    default format pattern minimum maximum exclusiveMinimum multipleOf minLength maxItems \
    uniqueItems nullable readOnly writeOnly discriminator style explode allowReserved content \
    encoding collectionFormat in name schema";

const WORDS: &str = "# #/ #/$defs/a .. . / * [] a.b a[] %2e {a} ( \\ \r\n é object array string \
    integer number null path query header body formData querystring form simple label matrix \
    deepObject pipeDelimited binary application/json multipart/form-data text/plain";

/// Changes `data[..size]` in place and returns the new size, as libFuzzer expects.
pub fn mutate(data: &mut [u8], size: usize, max: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let document = crate::parse(&data[..size]).filter(|_| rng.u8(..10) > 0);
    let Some(mut root) = document.map(sr_resolve::Document::into_root) else {
        return fuzzer_mutate(data, size, max);
    };
    for _ in 0..rng.u8(1..4) {
        change(&mut root, &mut rng);
    }
    let text = root.to_string();
    match data.get_mut(..text.len()).filter(|_| text.len() <= max) {
        Some(room) => {
            room.copy_from_slice(text.as_bytes());
            text.len()
        }
        None => fuzzer_mutate(data, size, max),
    }
}

fn change(root: &mut Value, rng: &mut Rng) {
    let mut pointers = Vec::new();
    collect(root, String::new(), &mut pointers);
    let [here, other] = [(); 2].map(|()| &pointers[rng.usize(..pointers.len())]);
    let value = match rng.u8(..8) {
        0..3 => root.pointer(other).unwrap().clone(),
        3 => json!({"$ref": format!("#{other}")}),
        4 | 5 => word(WORDS, rng).into(),
        _ => rng.choice(oddities()).unwrap(),
    };
    match (root.pointer_mut(here).unwrap(), rng.u8(..4)) {
        (Value::Object(members), 0) => members.retain(|_, _| rng.u8(..4) > 0),
        (Value::Object(members), 1 | 2) => {
            members.insert(word(if rng.u8(..5) > 0 { KEYWORDS } else { WORDS }, rng), value);
        }
        (Value::Array(items), 0) => items.retain(|_| rng.bool()),
        (Value::Array(items), 1 | 2) => items.push(value),
        (Value::String(text), 0 | 1) => *text = mutated(text),
        (node, _) => *node = value,
    }
}

fn collect(node: &Value, pointer: String, pointers: &mut Vec<String>) {
    for (key, member) in node.as_object().into_iter().flatten() {
        let token = key.replace('~', "~0").replace('/', "~1");
        collect(member, format!("{pointer}/{token}"), pointers);
    }
    for (index, item) in crate::items(node).enumerate() {
        collect(item, format!("{pointer}/{index}"), pointers);
    }
    pointers.push(pointer);
}

fn word(words: &str, rng: &mut Rng) -> String {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap().to_owned()
}

fn oddities() -> Vec<Value> {
    let all = json!([null, true, false, "", 0, -1, 0.1, 1e308, 5e-324, u64::MAX, [], {}, [[]]]);
    crate::items(&all).cloned().collect()
}

fn mutated(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let room = text.len() + 16;
    bytes.resize(room, 0);
    let size = fuzzer_mutate(&mut bytes, text.len(), room);
    String::from_utf8_lossy(&bytes[..size]).into_owned()
}
