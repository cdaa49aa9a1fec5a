//! Exact arithmetic for the numeric keywords that binary floating point gets wrong.

use std::cmp::Ordering;

use serde_json::Number;

/// Whether comparing any number with `bound` as two `f64`s gives the exact answer.
pub(crate) fn compares_exactly_as_float(bound: &Number) -> bool {
    const FIRST_GAP: f64 = 9_007_199_254_740_992.0;
    bound.as_f64().is_some_and(|bound| bound.abs() < FIRST_GAP)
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
