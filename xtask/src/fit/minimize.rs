//! Finds the least value of a smooth function, by limited-memory BFGS.

const MOST_STEPS: usize = 200;
const MOST_HALVINGS: i32 = 30;
/// A step that gains less than this part of the value is the last.
const TOLERANCE: f64 = 1e-5;

/// The point, sought from zero, where `measure` is least. It gives a value and its gradient.
pub(super) fn minimize(dimensions: usize, measure: impl Fn(&[f32]) -> (f64, Vec<f32>)) -> Vec<f32> {
    let mut point = vec![0.0; dimensions];
    let (mut value, mut gradient) = measure(&point);
    // Each step that was taken, with the change of the gradient over it.
    let mut history = Vec::new();
    for _ in 0..MOST_STEPS {
        let uphill = curved(&gradient, &history);
        let better = (0..MOST_HALVINGS).find_map(|halvings| {
            let mut next = point.clone();
            add(&mut next, -0.5_f32.powi(halvings), &uphill);
            Some((measure(&next), next)).filter(|((lower, _), _)| *lower < value)
        });
        let Some(((lower, next_gradient), next)) = better else { break };
        let (step, change) = (minus(&next, &point), minus(&next_gradient, &gradient));
        history.extend((dot(&step, &change) > 0.0).then_some((step, change)));
        let gain = value - lower;
        (point, value, gradient) = (next, lower, next_gradient);
        if gain < TOLERANCE * value.abs() {
            break;
        }
    }
    point
}

/// The gradient divided by the curvature that the earlier steps have shown.
fn curved(gradient: &[f32], history: &[(Vec<f32>, Vec<f32>)]) -> Vec<f32> {
    let (mut direction, mut shares) = (gradient.to_vec(), Vec::new());
    for (step, change) in history.iter().rev() {
        let share = dot(step, &direction) / dot(step, change);
        add(&mut direction, -share, change);
        shares.push(share);
    }
    let scale = match history.last() {
        Some((step, change)) => dot(step, change) / dot(change, change),
        None => dot(gradient, gradient).sqrt().max(1.0).recip(),
    };
    direction.iter_mut().for_each(|part| *part *= scale);
    for ((step, change), share) in history.iter().zip(shares.into_iter().rev()) {
        let correction = share - dot(change, &direction) / dot(step, change);
        add(&mut direction, correction, step);
    }
    direction
}

pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Adds `factor` times `other` to `sum`.
pub(super) fn add(sum: &mut [f32], factor: f32, other: &[f32]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += factor * other);
}

fn minus(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}
