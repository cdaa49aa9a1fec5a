//! Globs on endpoint names, and the refusal that lists what is wrong with a setting.

use globset::Glob;
use sr_model::{EndpointSpec, Error, ErrorCode, Result, text::closest};

/// Everything that is wrong with one setting, so that it can be mended in one go.
pub(crate) struct Violations {
    setting: &'static str,
    all: Vec<String>,
}

impl Violations {
    pub(crate) fn of(setting: &'static str) -> Self {
        Self { setting, all: Vec::new() }
    }

    pub(crate) fn push(&mut self, violation: String) {
        self.all.push(violation);
    }

    /// The positions of the endpoints whose name, or name in the source, `glob` matches.
    ///
    /// A glob that matches nothing is a violation: a mistyped one must not pass silently.
    pub(crate) fn matching(&mut self, glob: &str, endpoints: &[EndpointSpec]) -> Vec<usize> {
        let matcher = match Glob::new(glob) {
            Ok(parsed) => parsed.compile_matcher(),
            Err(error) => {
                self.push(format!("`{glob}` is not a glob: {}", error.kind()));
                return Vec::new();
            }
        };
        let is_meant =
            |e: &EndpointSpec| matcher.is_match(&e.name) || matcher.is_match(&e.source_name);
        let found: Vec<_> =
            endpoints.iter().enumerate().filter(|(_, e)| is_meant(e)).map(|(i, _)| i).collect();
        if found.is_empty() {
            let meant = closest(glob, endpoints.iter().map(|endpoint| endpoint.name.as_str()));
            let hint = meant.map(|name| format!(" (did you mean `{name}`?)")).unwrap_or_default();
            self.push(format!("`{glob}` matches no endpoint{hint}"));
        }
        found
    }

    /// Refuses the setting of the source `tool` if anything is wrong with it.
    pub(crate) fn finish(self, tool: &str) -> Result<()> {
        if self.all.is_empty() {
            return Ok(());
        }
        let message =
            format!("`{}` of source `{tool}` is refused: {}", self.setting, self.all.join("; "));
        Err(Error::new(ErrorCode::InvalidConfig, message).with_detail("violations", self.all))
    }
}
