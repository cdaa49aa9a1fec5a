//! How the states of a text's tokens become one vector.

use candle_core::Tensor;
use serde_json::{Map, Value};
use sr_model::Result;

use crate::unusable;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Pooling {
    Mean,
    Max,
    FirstToken,
    LastToken,
}

impl Pooling {
    /// Reads `pooling_mode`, or else the older `pooling_mode_…` flags. With neither it is the mean.
    pub(crate) fn declared_in(config: &Map<String, Value>) -> Result<Self> {
        let modes: Vec<_> = match config.get("pooling_mode") {
            Some(Value::String(mode)) => vec![mode.as_str()],
            Some(Value::Array(modes)) => modes.iter().filter_map(Value::as_str).collect(),
            _ => {
                let set = config.iter().filter(|(_, value)| **value == true);
                set.filter_map(|(flag, _)| flag.strip_prefix("pooling_mode_")).collect()
            }
        };
        match modes.as_slice() {
            // Dividing by the root of the length changes no vector's direction.
            [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Self::Mean),
            ["max" | "max_tokens"] => Ok(Self::Max),
            ["cls" | "cls_token"] => Ok(Self::FirstToken),
            ["lasttoken"] => Ok(Self::LastToken),
            other => Err(unusable(format_args!("pooling by {other:?} is not supported"))),
        }
    }

    /// From a state for each text and token to one for each text.
    pub(crate) fn apply(self, states: &Tensor) -> candle_core::Result<Tensor> {
        match self {
            Self::Mean => states.mean(1),
            Self::Max => states.max(1),
            Self::FirstToken => states.get_on_dim(1, 0),
            Self::LastToken => states.get_on_dim(1, states.dim(1)?.saturating_sub(1)),
        }
    }
}
