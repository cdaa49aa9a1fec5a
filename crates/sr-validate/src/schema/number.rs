//! Exact arithmetic for the numeric keywords that binary floating point gets wrong.

use std::cmp::Ordering;

use serde_json::Number;

use crate::Violation;

/// The four keywords that limit a number.
#[derive(Clone, Copy)]
pub(crate) struct Bound {
    keyword: &'static str,
    relation: &'static str,
    admits: fn(Ordering) -> bool,
}

impl Bound {
    pub(super) fn named(name: &str) -> Option<Self> {
        let bound = |keyword, relation, admits| Self { keyword, relation, admits };
        let all = [
            bound("minimum", "at least", Ordering::is_ge as fn(Ordering) -> bool),
            bound("maximum", "at most", Ordering::is_le),
            bound("exclusiveMinimum", "more than", Ordering::is_gt),
            bound("exclusiveMaximum", "less than", Ordering::is_lt),
        ];
        all.into_iter().find(|bound| bound.keyword == name)
    }

    pub(crate) fn admits(self, value_to_limit: Ordering) -> bool {
        (self.admits)(value_to_limit)
    }

    pub(crate) fn violation(self, limit: &Number) -> Violation {
        Violation::new(self.keyword, format!("must be {} {limit}", self.relation))
    }
}

/// Orders two numbers without rounding a 64-bit integer.
pub fn compare(left: &Number, right: &Number) -> Ordering {
    let float = |number: &Number| number.as_f64().unwrap_or_default();
    let whole = |number: &Number| number.as_i128().unwrap_or_else(|| float(number) as i128);
    match float(left).partial_cmp(&float(right)) {
        Some(Ordering::Equal) | None => whole(left).cmp(&whole(right)),
        Some(order) => order,
    }
}

/// Whether `value` is a multiple of `divisor`, both read as the decimals that JSON writes.
pub(crate) fn is_multiple(value: &Number, divisor: &Number) -> bool {
    let (Some(value), Some(divisor)) = (Decimal::of(value), Decimal::of(divisor)) else {
        return false;
    };
    if value.digits == 0 {
        return true;
    }
    // The digits end in no zero, so dividing them by a further power of ten leaves a fraction.
    if divisor.digits == 0 || value.exponent < divisor.exponent {
        return false;
    }
    let shifts = divisor.exponent..value.exponent;
    shifts.fold(value.digits % divisor.digits, |rest, _| rest * 10 % divisor.digits) == 0
}

/// The magnitude `digits × 10^exponent`, with no trailing zero in `digits`.
struct Decimal {
    digits: u128,
    exponent: i32,
}

impl Decimal {
    fn of(number: &Number) -> Option<Self> {
        let text = match number.as_i128() {
            Some(integer) => format!("{:e}", integer.abs()),
            None => format!("{:e}", number.as_f64()?.abs()),
        };
        let (mantissa, exponent) = text.split_once('e')?;
        let digits = mantissa.replace('.', "");
        let decimals = i32::try_from(digits.len()).ok()? - 1;
        Some(Self {
            digits: digits.parse().ok()?,
            exponent: exponent.parse::<i32>().ok()? - decimals,
        })
    }
}
