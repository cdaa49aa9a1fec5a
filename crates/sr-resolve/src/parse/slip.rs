//! Names the common causes of a syntax error, which a parser's own message leaves unsaid.

/// The likely cause of a syntax error at the byte offset `at`.
pub(super) fn likely_cause(text: &str, at: usize) -> Option<&'static str> {
    let (before, rest) = text.split_at_checked(at)?;
    let starts_with = |text: &str, starts: &[&str]| starts.iter().any(|it| text.starts_with(it));
    // YAML notices a missing separator only on the next line.
    let mut nearby = before.rsplit('\n').take(2).chain(rest.lines().take(1));
    if starts_with(text.trim_start(), &["```"]) {
        Some("it is wrapped in a Markdown code fence")
    } else if starts_with(text.trim_start(), &["//", "/*"]) || starts_with(rest, &["//", "/*"]) {
        Some("`//` and `/*` comments are not allowed")
    } else if starts_with(rest, &["NaN", "Infinity"]) {
        Some("JSON has no NaN or Infinity")
    } else if rest.starts_with(['“', '”', '‘', '\'']) {
        Some("JSON needs straight double quotes")
    } else if rest.starts_with('*') {
        Some("YAML reads `*` as an alias; put a glob in quotes")
    } else if nearby.any(|line| line.starts_with('\u{a0}') || line.contains(":\u{a0}")) {
        Some("a no-break space stands where a space should, on this line or the one before")
    } else {
        None
    }
}
