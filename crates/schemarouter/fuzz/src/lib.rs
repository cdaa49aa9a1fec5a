//! What the fuzz targets share. A target may be refused anything; it must not panic, hang or
//! break a promise that it asserts.

mod mutate;

pub use mutate::mutate;
use serde_json::{Map, Value};
use sr_change::Diff;
use sr_model::{Compiled, Limits, Result, ToolSpec};
use sr_resolve::Document;
use sr_schema::{Fields, Validators};

/// A target whose input is bytes. Without `cargo fuzz` it is compiled and does nothing.
#[macro_export]
macro_rules! target {
    ($($check:tt)*) => {
        libfuzzer_sys::fuzz_target!($($check)*);
        #[cfg(not(fuzzing))]
        fn main() {}
    };
}

/// A target whose input is a JSON or YAML document, which is mutated as a tree.
#[macro_export]
macro_rules! document_target {
    ($check:expr) => {
        $crate::target!(|bytes: &[u8]| {
            if let Some(document) = $crate::parse(bytes) {
                let _refused = $check(document);
            }
        });
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
            $crate::mutate(data, size, max, seed)
        });
    };
}

/// The input as a document, if it is one.
pub fn parse(bytes: &[u8]) -> Option<Document> {
    Document::parse("input", bytes, &Limits::STRICT).ok()
}

/// The strings of an array.
pub fn strings(list: &Value) -> Vec<String> {
    items(list).filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The items of an array; anything else has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The members of an object; anything else has none.
pub fn members(object: &Value) -> Map<String, Value> {
    object.as_object().cloned().unwrap_or_default()
}

/// Does with a compiler's output what a router would.
pub fn exercise(compiled: Result<Compiled>) {
    if let Ok(compiled) = compiled {
        exercise_tool(&compiled.tool);
    }
}

/// Every listed field can be looked up, and a contract survives being stored.
pub fn exercise_tool(tool: &ToolSpec) {
    let validators = Validators::new(tool.clone());
    for endpoint in tool.endpoints() {
        let _findings = validators.check(&endpoint);
        let _schema = sr_schema::input_schema(&endpoint, [""; 0]);
        let fields = Fields::new(&endpoint);
        for field in fields.list(20) {
            assert!(fields.contains(&field.id), "`{}` is listed and unknown", field.id);
        }
    }
    let stored = serde_json::to_value(tool.to_draft()).unwrap();
    let restored = ToolSpec::new(serde_json::from_value(stored).unwrap()).unwrap();
    assert_eq!(restored.fingerprint(), tool.fingerprint());
    assert!(Diff::between(tool, &restored).is_empty());
}
