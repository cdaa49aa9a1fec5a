//! Path templates: literal text with `{variables}`.

/// One piece of a template.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Piece<'t> {
    Literal(&'t str),
    Variable(&'t str),
}

/// The pieces of a template. A brace that opens no variable is literal.
pub(crate) fn pieces(template: &str) -> impl Iterator<Item = Piece<'_>> {
    template.split_inclusive('}').flat_map(|chunk| {
        match chunk.strip_suffix('}').and_then(|open| open.rsplit_once('{')) {
            Some((before, name)) if !name.is_empty() => {
                [Some(Piece::Literal(before)), Some(Piece::Variable(name))]
            }
            _ => [Some(Piece::Literal(chunk)), None],
        }
        .into_iter()
        .flatten()
    })
}

/// Whether a percent-encoded segment names its own folder or the one above.
pub(crate) fn is_dot_segment(segment: &str) -> bool {
    // Servlet containers drop `;parameters` before they resolve dots.
    let name = segment.split(';').next().unwrap_or_default();
    matches!(&*percent_encoding::percent_decode_str(name).decode_utf8_lossy(), "." | "..")
}
