//! GraphQL text, parsed within the limits on documents.

use std::borrow::Cow;

use apollo_compiler::diagnostic::ToCliReport;
use apollo_compiler::{ast, parser::Parser};
use sr_model::{Error, ErrorCode, Limits, Result, text::shorten};

/// How deep lists, values and selections may nest.
const DEEPEST: usize = 48;
/// A token takes about as much memory as this many JSON values.
const STEPS_PER_TOKEN: usize = 4;

pub(super) fn decode<'a>(name: &str, bytes: &'a [u8], limits: &Limits) -> Result<Cow<'a, str>> {
    if bytes.len() > limits.max_document_bytes {
        let limit = limits.max_document_bytes;
        return Err(Error::limit("the size in bytes", limit, "max_document_bytes").context(name));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let line = before.split('\n').count();
    let message = format!("{name}, line {line}: not valid UTF-8; save the document as UTF-8");
    Err(Error::new(ErrorCode::InvalidDocument, message))
}

pub(super) fn parse(name: &str, text: &str, limits: &Limits) -> Result<ast::Document> {
    let most_tokens = limits.max_compile_steps / STEPS_PER_TOKEN;
    let mut parser = Parser::new().recursion_limit(DEEPEST).token_limit(most_tokens);
    let errors = match parser.parse_ast(text, name) {
        Ok(document) => return Ok(document),
        Err(failure) => failure.errors,
    };
    if parser.tokens_reached() > most_tokens {
        let what = "the number of steps that parsing the document takes";
        return Err(Error::limit(what, limits.max_compile_steps, "max_compile_steps").context(name));
    }
    let first = errors.iter().next();
    let error = if parser.recursion_reached() > DEEPEST {
        Error::new(ErrorCode::LimitExceeded, format!("it nests deeper than {DEEPEST} levels"))
    } else {
        let cause = first.as_ref().map(|it| it.error.to_string()).unwrap_or_default();
        let cause = shorten(cause.trim_start_matches("syntax error: "), 200);
        Error::new(ErrorCode::InvalidDocument, format!("not valid GraphQL: {cause}"))
    };
    let offset = first.and_then(|it| it.error.location()).map_or(0, |at| at.offset());
    let at = text.floor_char_boundary(offset);
    let line = text.split_at(at).0.split('\n').count();
    Err(error.context(format_args!("{name}, line {line}")).with_span(name, text, at..at))
}

/// Whether a document starts with a definition of a schema, as no JSON or YAML does.
#[cfg(feature = "client")]
pub(crate) fn looks_like_sdl(bytes: &[u8]) -> bool {
    use apollo_parser::{Lexer, TokenKind};

    const BYTES_READ: usize = 16 << 10;
    const KEYWORDS: [&str; 9] =
        ["directive", "enum", "extend", "input", "interface", "scalar", "schema", "type", "union"];
    let start = encoding_rs::UTF_8.decode(bytes.get(..BYTES_READ).unwrap_or(bytes)).0;
    let mut tokens = Lexer::new(&start).map_while(Result::ok).filter(|token| {
        !matches!(token.kind(), TokenKind::Whitespace | TokenKind::Comment | TokenKind::StringValue)
    });
    tokens.next().is_some_and(|first| KEYWORDS.contains(&first.data()))
        && tokens.next().is_some_and(|second| {
            matches!(second.kind(), TokenKind::Name | TokenKind::LCurly | TokenKind::At)
        })
}
