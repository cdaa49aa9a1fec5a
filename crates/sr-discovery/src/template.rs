//! A method's path: literal text with `{name}` and `{+name}`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::api::text;

pub(crate) struct Template {
    /// Each variable with the text before it.
    parts: Vec<(String, Variable)>,
    end: String,
}

struct Variable {
    name: String,
    /// Whether it is written `{+name}`, and so holds several segments.
    spans: bool,
}

impl Template {
    /// The error says why the path cannot be used.
    pub(crate) fn parse(path: &str) -> Result<Self, &'static str> {
        if path.contains(['?', '#']) {
            return Err("its path has a query or a fragment");
        }
        let (mut parts, mut rest) = (Vec::new(), path);
        while let Some((before, opened)) = rest.split_once('{') {
            let (written, after) = opened.split_once('}').ok_or("its path has an open `{`")?;
            let name = written.strip_prefix('+').unwrap_or(written);
            if !is_plain(name, "_.-") {
                return Err("a variable of its path is neither `{name}` nor `{+name}`");
            }
            parts.push((before.into(), Variable { name: name.into(), spans: name != written }));
            rest = after;
        }
        Ok(Self { parts, end: rest.to_owned() })
    }

    pub(crate) fn names(&self) -> BTreeSet<&str> {
        self.parts.iter().map(|(_, variable)| variable.name.as_str()).collect()
    }

    pub(crate) fn spanning(&self) -> BTreeSet<&str> {
        self.parts.iter().filter(|(_, it)| it.spans).map(|(_, it)| it.name.as_str()).collect()
    }

    /// As OpenAPI writes it, where a parameter itself says that it spans segments.
    pub(crate) fn plain(&self) -> String {
        self.written(|variable| variable.name.clone())
    }

    /// As people and policy read it, with the shape of each resource name: `/v1/{name=notes/*}`.
    ///
    /// Many methods share the path `/v1/{+name}`. Only the shapes let policy see that a call to one
    /// would reach another.
    pub(crate) fn shaped(&self, method: &Value) -> String {
        self.written(|Variable { name, spans }| {
            let declared = method.get("parameters").and_then(|all| all.get(name));
            match (spans, declared.and_then(|it| shape(text(it, "pattern")))) {
                (false, _) => name.clone(),
                (true, Some(shape)) => format!("{name}={shape}"),
                (true, None) => format!("+{name}"),
            }
        })
    }

    fn written(&self, inside: impl Fn(&Variable) -> String) -> String {
        let parts = self.parts.iter().map(|(before, it)| format!("{before}{{{}}}", inside(it)));
        parts.collect::<String>() + &self.end
    }
}

/// `^projects/[^/]+/logs/.*$` is `projects/*/logs/**`. Any other kind of pattern has no shape.
fn shape(pattern: &str) -> Option<String> {
    // Each variable gets a copy.
    const LONGEST: usize = 500;
    let pattern = pattern.strip_prefix('^')?.strip_suffix('$').filter(|it| it.len() <= LONGEST)?;
    let marked = pattern.replace("[^/]+", "\0");
    let segments = marked.split('/').map(|segment| match segment {
        "\0" => Some("*"),
        ".*" | ".+" => Some("**"),
        word => is_plain(word, "_-").then_some(word),
    });
    Some(segments.collect::<Option<Vec<_>>>()?.join("/"))
}

fn is_plain(word: &str, others: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}
