//! How close a request is to each endpoint, in a model's view.

use sr_model::Result;

use super::vectors::{UnitVector, above, mean};
use crate::{index::Scope, weights::WEIGHTS};

pub(crate) struct Meaning {
    /// By part of the request, then by id.
    cosines: Vec<Vec<f32>>,
    /// The whole request's mean cosine with unrelated texts.
    floor: f32,
}

impl Meaning {
    pub(crate) fn new<'a>(
        parts: &[UnitVector],
        passages: impl Iterator<Item = &'a UnitVector> + Clone,
        background: &[UnitVector],
    ) -> Result<Self> {
        let unrelated = parts.first().map(|whole| whole.cosines(background)).transpose()?;
        Ok(Self {
            cosines: parts
                .iter()
                .map(|part| part.cosines(passages.clone()))
                .collect::<Result<_>>()?,
            floor: mean(&unrelated.unwrap_or_default()),
        })
    }

    /// Where the nearest endpoint lies between unrelated text (0) and the request itself (1).
    pub(crate) fn closeness(&self, scope: &Scope<'_>) -> f32 {
        let cosines = self.cosines.first().map(|whole| visible(scope, whole)).unwrap_or_default();
        above(self.floor, cosines.into_iter().fold(self.floor, f32::max))
    }

    /// Mixes one part's cosines into its lexical scores, each in units of its own deviation.
    pub(crate) fn fuse(&self, part: usize, scope: &Scope<'_>, scores: &mut [f32]) {
        let Some(cosines) = self.cosines.get(part) else { return };
        let (mean, deviation) = moments(scope, cosines);
        // The addend keeps one chance word from deciding a request that otherwise matches nothing.
        let lexical_unit = moments(scope, scores).1 + 0.3;
        let share = WEIGHTS.words_beside_meaning;
        for (id, (score, cosine)) in scores.iter_mut().zip(cosines).enumerate() {
            let z = (cosine - mean) / deviation.max(0.001);
            // A soft hinge: only what stands out counts, yet the rest keep their order.
            let standing = (4.0 * (z - 0.8)).min(80.0).exp().ln_1p() / 4.0;
            if scope.shows(id) {
                *score = share * *score / lexical_unit + (1.0 - share) * standing;
            }
        }
    }
}

fn visible(scope: &Scope<'_>, by_id: &[f32]) -> Vec<f32> {
    by_id.iter().enumerate().filter(|(id, _)| scope.shows(*id)).map(|(_, value)| *value).collect()
}

/// The mean and the standard deviation over the visible endpoints.
fn moments(scope: &Scope<'_>, by_id: &[f32]) -> (f32, f32) {
    let mut values = visible(scope, by_id);
    let centre = mean(&values);
    values.iter_mut().for_each(|value| *value = (*value - centre).powi(2));
    (centre, mean(&values).sqrt())
}
