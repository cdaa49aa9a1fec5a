//! One schema as boon has compiled it, and the way back from boon to its checks.
//!
//! boon has no custom keywords. Its one hook is a `format`: a plain function that is handed only
//! the value. So a check's number is spelled as a run of formats, one for each digit.

use boon::{Compiler, Format, SchemaIndex, Schemas, SchemeUrlLoader};
use serde_json::Value;
use sr_model::{Error, ErrorCode, Finding, Result};

use super::{check::Check, quick::Quick, run, with_stack};

/// boon skips its meta-schema check for this host. Lowering has made that check, and boon's own
/// is slow and overflows the stack on deep schemas. Nothing is ever fetched.
const LOCATION: &str = "https://json-schema.org/schemarouter";

/// A compiled schema with no references.
pub(super) struct Unit {
    pub(super) schemas: Schemas,
    pub(super) root: SchemaIndex,
    /// The same schema, if it has only common keywords.
    pub(super) quick: Option<Quick>,
    pub(super) checks: Vec<Check>,
    /// How deeply boon recurses in it.
    pub(super) depth: usize,
    /// Its keywords that cannot be evaluated.
    pub(super) findings: Vec<Finding>,
    /// The pieces that its checks lead to.
    pub(super) reached: Vec<usize>,
}

impl Unit {
    pub(super) fn new(lowered: Value, checks: Vec<Check>, depth: usize) -> Result<Self> {
        let mut compiler = Compiler::new();
        // The default loader reads `file:` references.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.enable_format_assertions();
        for &(leading, last) in DIGITS.iter().take(checks.len()) {
            compiler.register_format(leading);
            compiler.register_format(last);
        }
        let quick = with_stack(depth, || Quick::new(&lowered));
        let mut schemas = Schemas::new();
        let root = with_stack(depth, || {
            compiler.add_resource(LOCATION, lowered).map_err(|error| error.to_string())?;
            compiler.compile(LOCATION, &mut schemas).map_err(|error| error.to_string())
        })
        .map_err(|cause| {
            Error::new(ErrorCode::Unsupported, cause).context("a schema does not compile")
        })?;
        Ok(Self { schemas, root, quick, checks, depth, findings: Vec::new(), reached: Vec::new() })
    }
}

macro_rules! digits {
    ($($digit:literal)*) => {
        [$((
            Format { name: concat!("digit-", $digit), func: |_| run::leading_digit($digit) },
            Format { name: concat!("check-", $digit), func: |value| run::last_digit($digit, value) },
        )),*]
    };
}

/// The base in which a check's number is spelled.
pub(super) const BASE: usize = 16;

/// For each digit, the format that notes it and the format that ends a number with it.
const DIGITS: [(Format, Format); BASE] = digits!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

pub(super) fn format_named(name: &str) -> Option<Format> {
    DIGITS.into_iter().flat_map(<[Format; 2]>::from).find(|format| format.name == name)
}

/// The formats that run the check numbered `number` when they are evaluated in this order.
pub(super) fn formats(number: usize) -> Vec<&'static str> {
    let rests = std::iter::successors(Some(number), |rest| Some(rest / BASE).filter(|&r| r > 0));
    let digits = rests.filter_map(|rest| DIGITS.get(rest % BASE)).enumerate();
    let mut names: Vec<_> = digits
        .map(|(place, (leading, last))| if place == 0 { last.name } else { leading.name })
        .collect();
    names.reverse();
    names
}
