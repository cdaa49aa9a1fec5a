//! The tokens of JSON text that nobody has checked yet.

use std::borrow::Cow;

use super::string::{decode, next_special};

/// Reading has ended: the text is malformed, or the reader's owner has a reason of its own.
pub(crate) struct Stop;

pub(crate) type Step<T> = Result<T, Stop>;

/// Fewer digits than these always fit 64 bits.
const LONG_INTEGER: usize = 19;
/// Fewer digits than these, without an exponent, always fit a float.
const LONG_FLOAT: usize = 300;

/// A position in a text, and what has been seen on the way there.
pub(crate) struct Reader<'t> {
    pub(crate) text: &'t str,
    pub(crate) at: usize,
    /// Whether there was white space, a needless escape or an oversized integer.
    pub(crate) is_untidy: bool,
    /// Whether there was an integer that needs more than 64 bits.
    pub(crate) has_oversized: bool,
}

impl<'t> Reader<'t> {
    pub(crate) fn new(text: &'t str, at: usize) -> Self {
        Self { text, at, is_untidy: false, has_oversized: false }
    }

    /// Zero at the end, where it is as wrong as it is anywhere else.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The text from `start` to here.
    #[inline]
    pub(crate) fn since(&self, start: usize) -> &'t str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// Moves to the next token, and gives its first byte.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> u8 {
        match self.byte(self.at) {
            ..=b' ' => self.skip_space(),
            byte => byte,
        }
    }

    fn skip_space(&mut self) -> u8 {
        let is_space = |byte: &&u8| matches!(byte, b' ' | b'\n' | b'\r' | b'\t');
        let spaces = self.rest().iter().take_while(is_space).count();
        self.is_untidy |= spaces > 0;
        self.at += spaces;
        self.byte(self.at)
    }

    #[inline(always)]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.at += usize::from(is_next);
        is_next
    }

    /// Reads what follows an item or a member, and says whether another comes.
    #[inline(always)]
    pub(crate) fn has_more(&mut self, close: u8) -> Step<bool> {
        let byte = self.peek();
        self.at += 1;
        if byte == b',' || byte == close { Ok(byte == b',') } else { Err(Stop) }
    }

    /// Reads `true`, `false` or `null`.
    #[inline(always)]
    pub(crate) fn literal(&mut self) -> Step<()> {
        self.at += match self.rest() {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            _ => return Err(Stop),
        };
        Ok(())
    }

    /// Reads the string that opens here, and says whether it has an escape.
    #[inline(always)]
    pub(crate) fn string(&mut self) -> Step<bool> {
        self.at = next_special(self.text.as_bytes(), self.at + 1);
        if self.byte(self.at) == b'"' {
            self.at += 1;
            return Ok(false);
        }
        self.escaped_string().map(|()| true)
    }

    fn escaped_string(&mut self) -> Step<()> {
        loop {
            let length = match self.rest() {
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'/', ..] => {
                    self.is_untidy = true;
                    2
                }
                [b'\\', b'u', a, b, c, d, ..]
                    if [a, b, c, d].map(u8::is_ascii_hexdigit) == [true; 4] =>
                {
                    self.is_untidy = true;
                    6
                }
                _ => return Err(Stop),
            };
            self.at = next_special(self.text.as_bytes(), self.at + length);
        }
        self.at += 1;
        Ok(())
    }

    /// Reads the string that opens here, and gives what it spells.
    #[inline]
    pub(crate) fn decoded(&mut self) -> Step<Cow<'t, str>> {
        let start = self.at + 1;
        let is_escaped = self.string()?;
        let inside = self.text.get(start..self.at - 1).ok_or(Stop)?;
        Ok(if is_escaped { decode(inside) } else { inside.into() })
    }

    /// Reads a number, and says whether it is written without a fraction and an exponent.
    #[inline(always)]
    pub(crate) fn number(&mut self) -> Step<bool> {
        let start = self.at;
        self.at += usize::from(self.byte(start) == b'-');
        if self.byte(self.at) == b'0' {
            self.at += 1;
        } else {
            self.digits()?;
        }
        let has_fraction = self.byte(self.at) == b'.';
        if has_fraction {
            self.at += 1;
            self.digits()?;
        }
        let has_exponent = self.byte(self.at) | 0x20 == b'e';
        if has_exponent {
            self.at += 1 + usize::from(matches!(self.byte(self.at + 1), b'+' | b'-'));
            self.digits()?;
        }
        let is_integer = !has_fraction && !has_exponent;
        if has_exponent || self.at - start >= if is_integer { LONG_INTEGER } else { LONG_FLOAT } {
            self.check_range(start)?;
        }
        Ok(is_integer)
    }

    #[inline(always)]
    fn digits(&mut self) -> Step<()> {
        let start = self.at;
        let mut at = start;
        while self.byte(at).is_ascii_digit() {
            at += 1;
        }
        self.at = at;
        if at > start { Ok(()) } else { Err(Stop) }
    }

    fn check_range(&mut self, start: usize) -> Step<()> {
        let written = self.since(start);
        if is_oversized(written) {
            (self.is_untidy, self.has_oversized) = (true, true);
        }
        written.parse::<f64>().is_ok_and(f64::is_finite).then_some(()).ok_or(Stop)
    }
}

/// Whether a number is written as an integer that needs more than 64 bits.
pub(super) fn is_oversized(number: &str) -> bool {
    number.len() >= LONG_INTEGER
        && number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
        && number.parse::<i64>().is_err()
        && number.parse::<u64>().is_err()
}
