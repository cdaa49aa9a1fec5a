//! Which traces are exported.

use sr_ports::TraceParent;

/// One of OpenTelemetry's built-in samplers. `always_on` is the ratio 1, and `always_off` 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampler {
    /// Whether a caller's own decision, where there is one, stands in place of the ratio.
    pub(crate) follows_parent: bool,
    pub(crate) ratio: f64,
}

impl Sampler {
    /// Depends on ids alone, so every span of a trace and every replica get the same answer.
    pub(crate) fn samples(self, run: u128, parent: Option<TraceParent>) -> bool {
        if let Some(parent) = parent.filter(|_| self.follows_parent) {
            return parent.is_sampled();
        }
        // W3C Trace Context promises randomness only in the last seven bytes.
        const RANGE: u64 = 1 << 56;
        let position = parent.map_or(run, TraceParent::trace) as u64 % RANGE;
        position < (self.ratio * RANGE as f64) as u64
    }
}
