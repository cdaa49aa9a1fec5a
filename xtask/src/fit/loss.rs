//! What a fit makes small: how unlikely the weights find the right endpoints.

use super::minimize::{add, dot};

/// Pulls each weight towards zero, so that a few requests cannot make it large.
const PENALTY: f32 = 1.0;

/// The candidates of one request: whether each is right, and its signals.
pub(super) struct Example(Vec<(bool, Vec<f32>)>);

impl Example {
    /// There is nothing to learn from a request without a right candidate.
    pub(super) fn new(candidates: impl Iterator<Item = (bool, Vec<f32>)>) -> Option<Self> {
        let candidates: Vec<_> = candidates.collect();
        candidates.iter().any(|(is_right, _)| *is_right).then_some(Self(candidates))
    }
}

/// Minus the logarithm of the chance that each request gets a right candidate, if a candidate's
/// odds are the exponential of its weighted signals; and the gradient of that.
pub(super) fn with_gradient(examples: &[&Example], weights: &[f32]) -> (f64, Vec<f32>) {
    let mut loss = f64::from(PENALTY * dot(weights, weights) / 2.0);
    let mut gradient: Vec<_> = weights.iter().map(|weight| PENALTY * weight).collect();
    for Example(candidates) in examples {
        let merits = candidates.iter().map(|(_, signals)| f64::from(dot(signals, weights)));
        let merits: Vec<_> = merits.collect();
        let most = merits.iter().copied().fold(f64::MIN, f64::max);
        let odds = || candidates.iter().zip(merits.iter().map(|merit| (merit - most).exp()));
        let all: f64 = odds().map(|(_, odds)| odds).sum();
        let right: f64 = odds().filter(|((is_right, _), _)| *is_right).map(|(_, odds)| odds).sum();
        loss += (all / right).ln();
        for ((is_right, signals), odds) in odds() {
            let pull = odds / all - if *is_right { odds / right } else { 0.0 };
            add(&mut gradient, pull as f32, signals);
        }
    }
    (loss, gradient)
}

#[cfg(test)]
mod tests {
    use super::super::minimize::minimize;
    use super::*;

    #[test]
    fn only_a_signal_that_tells_the_right_candidate_gets_a_weight() {
        let example = |noise: f32| {
            Example::new([(true, vec![1.0, noise]), (false, vec![0.0, -noise])].into_iter())
                .unwrap()
        };
        let examples: Vec<_> = [1.0, -1.0].repeat(10).into_iter().map(example).collect();
        let weights = minimize(2, |weights| with_gradient(&Vec::from_iter(&examples), weights));
        // The least loss is where 20 / (1 + e^w) = w.
        assert!((weights[0] - 2.128).abs() < 0.02 && weights[1].abs() < 0.02, "{weights:?}");
    }
}
