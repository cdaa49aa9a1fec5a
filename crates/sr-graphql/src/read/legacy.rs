//! SDL from before the specification of June 2018, which some servers still print.

use apollo_parser::{Lexer, Token, TokenKind};

/// The text with `implements A, B` as `implements A& B` and without the empty braces of
/// `type Query {}`, if it has either. Everything stays on its line.
pub(super) fn modernised(text: &str) -> Option<String> {
    let is_ignored = |it: &Token<'_>| {
        matches!(it.kind(), TokenKind::Whitespace | TokenKind::Comment | TokenKind::Comma)
    };
    let mut tokens = Lexer::new(text).map_while(Result::ok).filter(|it| !is_ignored(it));
    let mut bytes = text.as_bytes().to_vec();
    let mut put = |at: usize, new: u8| bytes.get_mut(at).map(|byte| *byte = new);
    let (mut before, mut depth, mut lists_interfaces) = (tokens.next()?, 0_usize, false);
    for token in tokens {
        let end = before.index() + before.data().len();
        match (before.kind(), token.kind()) {
            (TokenKind::LCurly, TokenKind::RCurly) if depth == 1 => {
                put(before.index(), b' ');
                put(token.index(), b' ');
            }
            (TokenKind::Name, TokenKind::Name) if depth == 0 && before.data() == "implements" => {
                lists_interfaces = true;
            }
            (TokenKind::Name, TokenKind::Name) if lists_interfaces => {
                let gap = text.get(end..token.index())?;
                lists_interfaces = gap.starts_with(',') || gap.trim_matches([' ', ',']).is_empty();
                if lists_interfaces {
                    put(end, b'&');
                }
            }
            _ => lists_interfaces = false,
        }
        match token.kind() {
            TokenKind::LCurly | TokenKind::LParen => depth += 1,
            TokenKind::RCurly | TokenKind::RParen => depth = depth.saturating_sub(1),
            _ => {}
        }
        before = token;
    }
    String::from_utf8(bytes).ok().filter(|mended| mended != text)
}
