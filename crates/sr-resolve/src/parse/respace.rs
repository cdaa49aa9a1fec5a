//! Mends white space that most YAML tools accept and the strict parser refuses.
//!
//! People close a multi-line `{…}` under its key, continue a quoted string at the margin, and put a
//! tab after a colon. White space means nothing in those places, so adding some changes no value
//! and moves no line. This runs only on a text that has failed to parse.

/// Padding may multiply a text's size by at most this.
const MAX_GROWTH: usize = 4;
const BREAKS: [char; 2] = ['\n', '\r'];

/// The text with its spacing mended, if there was any to mend.
pub(super) fn respace(text: &str) -> Option<String> {
    let room = text.len().saturating_mul(MAX_GROWTH);
    let mut scan = Scan { rest: text, mended: String::new(), line_start: 0, child_column: 0, room };
    while !scan.rest.is_empty() {
        scan.block_line();
    }
    (scan.mended != text).then_some(scan.mended)
}

struct Scan<'t> {
    rest: &'t str,
    mended: String,
    line_start: usize,
    /// The least column of a value that belongs to the last key or dash.
    child_column: usize,
    /// How much padding may still be added.
    room: usize,
}

impl Scan<'_> {
    /// Copies one line of block structure, and the lines of a value that starts on it.
    fn block_line(&mut self) {
        self.line_start = self.mended.len();
        loop {
            self.copy_while(|c| c == ' ' || c == '\t');
            let column = self.mended.len() - self.line_start;
            let is_next = |word: &str| {
                self.rest
                    .strip_prefix(word)
                    .is_some_and(|after| after.starts_with(char::is_whitespace))
            };
            match self.rest.chars().next() {
                None | Some('#' | '%' | '\n' | '\r') => return self.copy_line(),
                Some('|' | '>') => return self.block_scalar(),
                Some('&' | '!') => self.copy_while(|c| !c.is_whitespace()),
                Some(_) if is_next("---") => self.copy("---".len()),
                Some(_) if ["-", "?", ":"].into_iter().any(is_next) => self.indicator(column),
                Some('"' | '\'' | '[' | '{') => {
                    self.flow_node();
                    self.copy_while(|c| c == ' ');
                    if !self.rest.starts_with(':') {
                        return self.copy_line();
                    }
                    self.indicator(column);
                }
                Some(_) => {
                    let Some(key_length) = plain_key_length(self.rest) else {
                        return self.block_scalar();
                    };
                    self.copy(key_length);
                    self.indicator(column);
                }
            }
        }
    }

    /// Copies the `-`, `?` or `:` of an entry that starts at `column`.
    fn indicator(&mut self, column: usize) {
        self.child_column = column + 1;
        self.copy(1);
        if self.rest.starts_with('\t') {
            self.mended.push(' ');
        }
    }

    /// Copies a plain, literal or folded scalar, in which quotes and brackets are text.
    fn block_scalar(&mut self) {
        self.copy_line();
        while !self.rest.is_empty() {
            let content = self.rest.trim_start_matches(' ');
            if self.rest.len() - content.len() < self.child_column && !content.starts_with(BREAKS) {
                return;
            }
            self.copy_line();
        }
    }

    /// Copies a quoted scalar or a bracketed collection, and indents every further line of it.
    fn flow_node(&mut self) {
        let (mut depth, mut at_token_start) = (0_usize, true);
        while let Some(next) = self.copy_indenting() {
            match next {
                '"' | '\'' if at_token_start => self.quoted(next),
                '[' | '{' => depth += 1,
                ']' | '}' => depth = depth.saturating_sub(1),
                ' ' | '\t' | '\n' | '\r' => {
                    if self.rest.starts_with('#') {
                        self.copy_while(|c| !BREAKS.contains(&c));
                    }
                    continue;
                }
                _ => {}
            }
            at_token_start = matches!(next, '[' | '{' | ',' | ':');
            if depth == 0 {
                return;
            }
        }
    }

    fn quoted(&mut self, quote: char) {
        while let Some(next) = self.copy_indenting() {
            let escapes = if quote == '"' {
                next == '\\'
            } else {
                next == quote && self.rest.starts_with(quote)
            };
            if escapes {
                self.copy_indenting();
            } else if next == quote {
                return;
            }
        }
    }

    fn copy_indenting(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.copy(next.len_utf8());
        if BREAKS.contains(&next) && !self.rest.starts_with(BREAKS) {
            let present = self.rest.bytes().take_while(|&byte| byte == b' ').count();
            let lacking = self.child_column.saturating_sub(present).min(self.room);
            self.room -= lacking;
            self.mended.extend(std::iter::repeat_n(' ', lacking));
        }
        Some(next)
    }

    fn copy_line(&mut self) {
        self.copy(self.rest.find(BREAKS).map_or(self.rest.len(), |end| end + 1));
    }

    fn copy_while(&mut self, goes_on: impl Fn(char) -> bool) {
        self.copy(self.rest.find(|c| !goes_on(c)).unwrap_or(self.rest.len()));
    }

    fn copy(&mut self, length: usize) {
        let (copied, rest) = self.rest.split_at(length);
        self.mended.push_str(copied);
        self.rest = rest;
    }
}

/// The length of the unquoted key that a line starts with.
fn plain_key_length(text: &str) -> Option<usize> {
    for (at, pair) in text.as_bytes().windows(2).enumerate() {
        match pair {
            [b':', after] if after.is_ascii_whitespace() => return Some(at),
            [b'\n' | b'\r', _] | [b' ' | b'\t', b'#'] => return None,
            _ => {}
        }
    }
    None
}
