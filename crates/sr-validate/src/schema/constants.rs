//! `const` and `enum`.

use rustc_hash::FxHashSet;
use serde_json::{Number, Value};
use sr_model::text::shorten;

use super::number::compare;
use crate::run::equality::Compounds;
use crate::violation::{MOST_ALTERNATIVES, must_be};

const LONGEST_QUOTATION: usize = 60;

/// The values that a keyword lists, arranged so that finding one does not depend on how many they are.
pub(crate) struct Constants {
    pub(crate) keyword: &'static str,
    /// Continues a sentence about a value that is none of them.
    pub(crate) message: String,
    pub(crate) strings: FxHashSet<String>,
    /// `true`, `false` and `null`, by their first letter.
    pub(crate) literals: Vec<u8>,
    /// In order.
    numbers: Vec<Number>,
    pub(crate) compounds: Option<Box<Compounds>>,
}

impl Constants {
    pub(super) fn new(keyword: &'static str, values: &[Value]) -> Self {
        let mut numbers: Vec<_> = values.iter().filter_map(Value::as_number).cloned().collect();
        numbers.sort_by(compare);
        let literals = [(b't', true.into()), (b'f', false.into()), (b'n', Value::Null)];
        let literals = literals.into_iter().filter(|(_, literal)| values.contains(literal));
        let message = match values {
            [] => "is not allowed".to_owned(),
            _ => must_be(values.iter().take(MOST_ALTERNATIVES + 1).map(quote)),
        };
        Self {
            keyword,
            message,
            strings: values.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            literals: literals.map(|(letter, _)| letter).collect(),
            numbers,
            compounds: Compounds::among(values).map(Box::new),
        }
    }

    pub(crate) fn has_number(&self, number: &Number) -> bool {
        self.numbers.binary_search_by(|listed| compare(listed, number)).is_ok()
    }
}

/// A compound constant may spell out a hidden field, so it is only named.
fn quote(constant: &Value) -> String {
    match constant {
        Value::Object(_) => "a listed object".to_owned(),
        Value::Array(_) => "a listed array".to_owned(),
        scalar => shorten(&scalar.to_string(), LONGEST_QUOTATION).into_owned(),
    }
}
