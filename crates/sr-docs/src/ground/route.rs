//! The methods and paths that an endpoint may have, and what it is to mention one.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

pub(crate) const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];
const MAX_PATH_BYTES: usize = 300;

/// The other ways in which pages write a variable: `/:id`, `<id>`, `<int:id>` and `{{id}}`.
static OTHER_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(/):([\pL_][\pL\pN_]*)|<(?:\pL+:)?([\pL\pN_-]+)>|\{\{([\pL\pN_-]+)\}\}")
});
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{[\pL\pN_-]+\}"));
static SAFE_PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(/([A-Za-z0-9_.~:@=+-]|\{[\pL\pN_-]+\})+)*/?$"));

/// A method, or a path with the origin and query around it. Slashes between methods, as in
/// `PUT/PATCH`, belong to the methods.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)
          (?<method>(?-u:\b)(?i:GET|HEAD|POST|PUT|PATCH|DELETE)(?:/(?:GET|HEAD|POST|PUT|PATCH|DELETE))*(?-u:\b))
        | (?:https?://[^/\s]+)? (?<path>/(?:[A-Za-z0-9_.~:@=+%/-]|\{[^{}\s]*\})*) (?:\?[^\s"']*)?
        | [A-Za-z0-9_][A-Za-z0-9_./-]*"#,
    )
});

/// `text` with every variable written as `{name}`.
pub(super) fn template(text: &str) -> String {
    OTHER_VARIABLE.replace_all(text, "${1}{${2}${3}${4}}").into_owned()
}

/// The names of a template's variables.
pub(crate) fn variables(path: &str) -> impl Iterator<Item = &str> {
    VARIABLE.find_iter(path).map(|variable| variable.as_str().trim_matches(['{', '}']))
}

/// Whether a template stays below a base URL, and means the same to every server.
pub(super) fn is_safe(path: &str) -> bool {
    let mut seen = HashSet::new();
    (1..=MAX_PATH_BYTES).contains(&path.len())
        && SAFE_PATH.is_match(path)
        && !path.split('/').any(|segment| segment == "." || segment == "..")
        && variables(path).all(|name| seen.insert(name))
}

/// Whether `passage` has the whole of `path` with `method`, and not with some other path's.
///
/// A method belongs to the path after it: "POST /a", "a POST request to /a". In lower case it is
/// an ordinary word unless it touches the path. It may follow the path as "Method: POST".
pub(super) fn is_mentioned(passage: &str, method: &str, path: &str) -> bool {
    let passage = template(passage);
    let (mut is_pending, mut follows_path, mut previous) = (false, false, "");
    let mut previous_was_method = false;
    for token in TOKEN.captures_iter(&passage) {
        let word = token.get_match().as_str();
        if let Some(found) = token.name("path") {
            follows_path = found.as_str().trim_end_matches(['.', ':']) == path;
            if follows_path && (is_pending || previous.eq_ignore_ascii_case(method)) {
                return true;
            }
            is_pending = false;
        } else if token.name("method").is_some() && !word.contains(char::is_lowercase) {
            let is_ours = word.split('/').any(|name| name == method);
            if is_ours && follows_path && previous.eq_ignore_ascii_case("method") {
                return true;
            }
            is_pending = is_ours || (is_pending && previous_was_method);
            follows_path = false;
        }
        (previous, previous_was_method) = (word, token.name("method").is_some());
    }
    false
}
