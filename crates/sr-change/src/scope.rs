//! Settings that pick endpoints by name: `include`, `exclude` and `read_only`.

use std::collections::HashSet;

use sr_model::{Effect, EndpointSpec, Result, ToolDraft, ToolSpec};

use crate::names::Violations;

/// Keeps the endpoints that `include` matches, or all if it is empty, less those of `exclude`.
///
/// Definitions that no remaining endpoint reaches are dropped. The remaining endpoints keep their
/// fingerprints. A glob that matches nothing is an `invalid_config` error.
pub fn filter(tool: &ToolSpec, include: &[String], exclude: &[String]) -> Result<ToolSpec> {
    if include.is_empty() && exclude.is_empty() {
        return Ok(tool.clone());
    }
    let mut draft = tool.to_draft();
    let included = matched("include", include, &draft)?;
    let excluded = matched("exclude", exclude, &draft)?;
    let is_kept =
        |at: &usize| (include.is_empty() || included.contains(at)) && !excluded.contains(at);
    let numbered = draft.endpoints.into_iter().enumerate();
    draft.endpoints =
        numbered.filter(|(at, _)| is_kept(at)).map(|(_, endpoint)| endpoint).collect();
    draft.definitions =
        draft.definitions.reachable(draft.endpoints.iter().flat_map(EndpointSpec::schemas));
    ToolSpec::new(draft)
}

/// Classifies the unclassified endpoints that `globs` match as read-only.
///
/// A declared effect always stays. A glob that matches nothing, or only endpoints that are
/// declared to write, is an `invalid_config` error.
pub fn classify_read_only(tool: &ToolSpec, globs: &[String]) -> Result<ToolSpec> {
    if globs.is_empty() {
        return Ok(tool.clone());
    }
    let mut draft = tool.to_draft();
    let mut violations = Violations::of("read_only");
    for glob in globs {
        let found = violations.matching(glob, &draft.endpoints);
        let mut any_reads = found.is_empty();
        for at in found {
            let Some(endpoint) = draft.endpoints.get_mut(at) else { continue };
            if endpoint.effect == Effect::Unclassified {
                endpoint.effect = Effect::ReadOnly;
            }
            any_reads |= endpoint.effect == Effect::ReadOnly;
        }
        if !any_reads {
            violations.push(format!("`{glob}` matches only endpoints that are declared to write"));
        }
    }
    violations.finish(tool.name())?;
    ToolSpec::new(draft)
}

fn matched(setting: &'static str, globs: &[String], draft: &ToolDraft) -> Result<HashSet<usize>> {
    let mut violations = Violations::of(setting);
    let found = globs.iter().flat_map(|glob| violations.matching(glob, &draft.endpoints)).collect();
    violations.finish(&draft.name).map(|()| found)
}
