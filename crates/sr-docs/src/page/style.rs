//! The usual ways in which CSS hides text. Nothing is laid out, and no style sheet is fetched.

use std::sync::LazyLock;

use regex::Regex;
use scraper::Selector;

use crate::pattern;

/// Selectors are parsed and matched recursively.
const MAX_SELECTOR_BYTES: usize = 200;
const MAX_SELECTOR_PARTS: usize = 8;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)/\*.*?\*/"));

/// A hiding declaration, in lower case and without spaces.
static HIDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) (^|;) (
            display:none
          | (content-)?visibility:(hidden|collapse)
          | (opacity|font-size|font):(0+|0*\.0+)[a-z%]*(/[^;]*)?
          | color:transparent
          | (left|right|top|margin-left|text-indent):-[0-9]{3,}[a-z.%0-9]*
          | clip:rect\([01px,]+\)
          | clip-path:inset\((50|100)%\)
          | transform:scale\(0\)
        ) (!important)? ($|;)",
    )
});
static FLAT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(^|;)(max-)?(height|width):[01](px|r?em)?(!important)?($|;)"));

/// Whether the declarations of a `style` attribute or of a rule hide their element.
pub(super) fn hides(declarations: &str) -> bool {
    let declarations = COMMENT.replace_all(declarations, "").to_ascii_lowercase();
    let declarations = declarations.replace(char::is_whitespace, "");
    HIDING.is_match(&declarations)
        || (declarations.contains("overflow:hidden") && FLAT.is_match(&declarations))
}

/// The selectors of the rules in a style sheet that hide text on every screen.
pub(super) fn hiding_selectors(sheet: &str) -> Vec<Selector> {
    let sheet = COMMENT.replace_all(sheet, "");
    let mut selectors = Vec::new();
    // What stands before each open brace, and whether its block applies.
    let mut open = Vec::<(&str, bool)>::new();
    for piece in sheet.split_inclusive(['{', '}']) {
        if let Some(before) = piece.strip_suffix('{') {
            let prelude = before.rsplit(';').next().unwrap_or_default().trim();
            let is_inside_applying =
                open.last().is_none_or(|(outer, applies)| *applies && outer.starts_with('@'));
            open.push((prelude, is_inside_applying && !is_conditional(prelude)));
        } else if let Some((prelude, true)) = open.pop()
            && hides(piece.trim_end_matches('}'))
        {
            let simple = prelude.split(',').filter(|selector| is_simple(selector));
            selectors.extend(simple.filter_map(|selector| Selector::parse(selector).ok()));
        }
    }
    selectors
}

/// What is hidden only in print or at some widths is shown to other readers.
fn is_conditional(prelude: &str) -> bool {
    prelude.starts_with('@') && (prelude.contains('(') || prelude.contains("print"))
}

fn is_simple(selector: &str) -> bool {
    selector.len() <= MAX_SELECTOR_BYTES
        && selector.trim().split([' ', '(', '~']).count() <= MAX_SELECTOR_PARTS
        && selector.matches('(').count() <= 1
}
