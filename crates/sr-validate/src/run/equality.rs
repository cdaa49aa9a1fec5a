//! Compares arrays and objects, for `const`, `enum` and `uniqueItems`.
//!
//! Values with different digests differ, and that needs no tree. Whether values with the same
//! digest are equal is left to boon, which is given the trees of only those values.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use rustc_hash::FxHashSet;
use serde_json::{Number, Value, json};
use sr_model::{Error, ErrorCode, Result};

use super::findings::SECRET_HASHER;
use crate::json::reader::{Reader, Step, Stop};
use crate::json::text::{children, end_of};
use crate::{Deadline, Parsed, with_stack};

/// The arrays and objects that a `const` or an `enum` lists.
pub(crate) struct Compounds {
    digests: FxHashSet<u64>,
    schema: TreeSchema,
}

impl Compounds {
    pub(crate) fn among(values: &[Value]) -> Option<Self> {
        let listed: Vec<_> = values.iter().filter(|it| it.is_array() || it.is_object()).collect();
        (!listed.is_empty()).then(|| Self {
            digests: listed.iter().map(|it| digest_at(&it.to_string(), 0)).collect(),
            schema: TreeSchema::new(json!({"enum": listed})),
        })
    }

    pub(super) fn contain(&self, json: &str) -> Result<bool> {
        Ok(self.digests.contains(&digest_at(json, 0)) && self.schema.accepts(&tree(json, 0)?)?)
    }
}

/// Whether the items of an array all differ.
pub(super) fn are_unique(array: &str) -> Result<bool> {
    static UNIQUE: OnceLock<TreeSchema> = OnceLock::new();
    let mut digests = FxHashSet::default();
    for (index, item) in children(array, 0).enumerate() {
        let digest = digest_at(array, item);
        if !digests.insert(digest) {
            let alike =
                children(array, 0).take(index + 1).filter(|it| digest_at(array, *it) == digest);
            let alike = alike.map(|start| tree(array, start)).collect::<Result<_>>()?;
            if !UNIQUE
                .get_or_init(|| TreeSchema::new(json!({"uniqueItems": true})))
                .accepts(&alike)?
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// A schema of one keyword, which boon compiles when it is first needed.
struct TreeSchema {
    schema: Value,
    compiled: OnceLock<Option<(Schemas, SchemaIndex)>>,
}

impl TreeSchema {
    fn new(schema: Value) -> Self {
        Self { schema, compiled: OnceLock::new() }
    }

    fn accepts(&self, value: &Value) -> Result<bool> {
        /// boon skips its slow meta-schema check for this host. Nothing is ever fetched.
        const LOCATION: &str = "https://json-schema.org/schemarouter";
        let compile = || {
            let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
            // The default loader reads `file:` references.
            compiler.use_loader(Box::new(SchemeUrlLoader::new()));
            compiler.add_resource(LOCATION, self.schema.clone()).ok()?;
            let root = compiler.compile(LOCATION, &mut schemas).ok()?;
            Some((schemas, root))
        };
        with_stack(|| match self.compiled.get_or_init(compile) {
            Some((schemas, root)) => Ok(schemas.validate(value, *root).is_ok()),
            None => Err(Error::new(ErrorCode::Unsupported, "a schema does not compile")),
        })
    }
}

fn tree(text: &str, start: usize) -> Result<Value> {
    let end = end_of(text.as_bytes(), start, &mut &[][..]);
    let mut json = text.get(start..end).unwrap_or_default().to_owned();
    with_stack(|| Parsed::read(&mut json, &Deadline::default())?.text.to_value())
}

fn digest_at(text: &str, start: usize) -> u64 {
    digest(&mut Reader::new(text, start)).unwrap_or_default()
}

/// The same for equal values, however they are written and in whatever order their members are.
fn digest(reader: &mut Reader<'_>) -> Step<u64> {
    let (first, start) = (reader.peek(), reader.at);
    Ok(match first {
        b'[' | b'{' => {
            let (close, mut sum) = (if first == b'[' { b']' } else { b'}' }, 0_u64);
            reader.at += 1;
            let mut has_more = !reader.eat(close);
            while has_more {
                let part = with_stack(|| digest(reader))?;
                sum = if reader.eat(b':') {
                    sum.wrapping_add(SECRET_HASHER.hash_one((part, with_stack(|| digest(reader))?)))
                } else {
                    SECRET_HASHER.hash_one((sum, part))
                };
                has_more = reader.has_more(close)?;
            }
            SECRET_HASHER.hash_one((first, sum))
        }
        b'"' => SECRET_HASHER.hash_one((first, reader.decoded()?)),
        b't' | b'f' | b'n' => reader.literal().map(|()| SECRET_HASHER.hash_one(first))?,
        _ => {
            reader.number()?;
            let number: Number = reader.since(start).parse().map_err(|_| Stop)?;
            let float = number.as_f64().unwrap_or_default();
            // Adding zero turns -0.0 into 0.0.
            let (whole, bits) =
                (number.as_i128().unwrap_or(float as i128), (float + 0.0).to_bits());
            SECRET_HASHER.hash_one((b'0', whole, bits))
        }
    })
}
