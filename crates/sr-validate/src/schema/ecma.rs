//! Rewrites an ECMA-262 regular expression in the syntax of `regex` and `fancy-regex`.
//!
//! The two differ in what `\d`, `\w`, `\s`, `\b` and `.` match, and in which characters are
//! literal inside a class or outside a quantifier.

const DIGIT: &str = "0-9";
const WORD: &str = "0-9A-Za-z_";
const SPACE: &str =
    r"\t-\r \x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";
const EVERYTHING: &str = r"\x{0}-\x{10FFFF}";
const DOT: &str = r"[^\n\r\x{2028}\x{2029}]";

/// How `{n,m}` is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Repeats {
    /// As it is: an automaton holds `m` copies of the atom.
    Unrolled,
    /// So that the backtracking engine counts in a loop, whatever `m` is.
    Counted,
}

/// Returns the rewritten pattern, or `None` if it is malformed.
pub(crate) fn translate(pattern: &str, repeats: Repeats) -> Option<String> {
    let mut reader = Reader(pattern);
    let mut out = String::new();
    let mut groups = Vec::new();
    let mut atom = 0;
    while let Some(next) = reader.next() {
        let mut start = out.len();
        match next {
            '\\' => {
                out += &reader.assertion().or_else(|| Some(reader.escape()?.outside_class()))?
            }
            '[' => out += &reader.class()?,
            '.' => out += DOT,
            '{' => match reader.bounds() {
                Some(bounds) if repeats == Repeats::Counted => {
                    // An assertion that always holds keeps the atom away from the automaton.
                    out.insert_str(atom, "(?:");
                    out += &format!("(?![^{EVERYTHING}])){{{bounds}}}");
                    start = atom;
                }
                Some(bounds) => out += &format!("{{{bounds}}}"),
                None => out += r"\{",
            },
            '}' | ']' => out += &literal(next),
            '(' => {
                groups.push(start);
                out.push(next);
            }
            ')' => {
                start = groups.pop()?;
                out.push(next);
            }
            _ => out.push(next),
        }
        atom = start;
    }
    Some(out)
}

/// The part of a pattern that is still to be read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.0.chars();
        let next = chars.next();
        self.0 = chars.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn until(&mut self, end: char) -> Option<&'a str> {
        let (text, rest) = self.0.split_once(end)?;
        self.0 = rest;
        Some(text)
    }

    /// After `{`: the `n`, `n,` or `n,m` of a quantifier.
    fn bounds(&mut self) -> Option<&'a str> {
        let rest = self.0.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
        let is_quantifier =
            rest.starts_with('}') && self.0.starts_with(|c: char| c.is_ascii_digit());
        if is_quantifier { self.until('}') } else { None }
    }

    /// After `\`, outside a class: a word boundary, an anchor or a backreference.
    fn assertion(&mut self) -> Option<String> {
        let word = format!("[{WORD}]");
        let text = match self.0.chars().next()? {
            'b' => format!("(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"),
            'B' => format!("(?:(?<={word})(?={word})|(?<!{word})(?!{word}))"),
            same @ ('1'..='9' | 'k' | 'A' | 'z' | 'Z') => format!("\\{same}"),
            _ => return None,
        };
        self.next();
        Some(text)
    }

    /// After `\`: one character or a set of them.
    fn escape(&mut self) -> Option<Member> {
        let code = match self.next()? {
            'd' => return Some(Member::Set(DIGIT.into())),
            'w' => return Some(Member::Set(WORD.into())),
            's' => return Some(Member::Set(SPACE.into())),
            'D' => return Some(Member::Set(format!("[^{DIGIT}]"))),
            'W' => return Some(Member::Set(format!("[^{WORD}]"))),
            'S' => return Some(Member::Set(format!("[^{SPACE}]"))),
            sign @ ('p' | 'P') => {
                let name =
                    if self.eat("{") { self.until('}')?.into() } else { self.next()?.to_string() };
                return Some(Member::Set(format!("\\{sign}{{{name}}}")));
            }
            '0' => 0,
            'b' => 8,
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            'c' => u32::from(self.next().filter(char::is_ascii_alphabetic)?) % 32,
            'x' => self.hex(2)?,
            'u' => self.code_point()?,
            other if other.is_ascii_alphanumeric() => return None,
            other => other.into(),
        };
        char::from_u32(code).map(Member::One)
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        if self.eat("{") {
            return u32::from_str_radix(self.until('}')?, 16).ok();
        }
        (0..length).try_fold(0, |code, _| Some(code * 16 + self.next()?.to_digit(16)?))
    }

    /// After `\u`: a code point, which may be written as a surrogate pair.
    fn code_point(&mut self) -> Option<u32> {
        let high = self.hex(4)?;
        if !(0xD800..0xDC00).contains(&high) || !self.eat(r"\u") {
            return Some(high);
        }
        let pair = [u16::try_from(high).ok()?, u16::try_from(self.hex(4)?).ok()?];
        char::decode_utf16(pair).next()?.ok().map(u32::from)
    }

    /// After `[`: the whole class.
    fn class(&mut self) -> Option<String> {
        let mut negated = self.eat("^");
        let mut members = String::new();
        while !self.eat("]") {
            let first = self.member()?;
            members += &first.inside_class();
            if !self.0.starts_with("-]") && self.eat("-") {
                let last = self.member()?;
                let is_range = matches!((&first, &last), (Member::One(_), Member::One(_)));
                members += if is_range { "-" } else { r"\-" };
                members += &last.inside_class();
            }
        }
        if members.is_empty() {
            (negated, members) = (!negated, EVERYTHING.into());
        }
        Some(format!("[{}{members}]", if negated { "^" } else { "" }))
    }

    fn member(&mut self) -> Option<Member> {
        match self.next()? {
            '\\' => self.escape(),
            // `[[:alpha:]]` would be read as something its author never meant.
            '[' if self.0.starts_with(':') && self.0.contains(":]") => None,
            one => Some(Member::One(one)),
        }
    }
}

enum Member {
    One(char),
    Set(String),
}

impl Member {
    fn inside_class(&self) -> String {
        match self {
            Self::One(one) => literal(*one),
            Self::Set(set) => set.clone(),
        }
    }

    fn outside_class(&self) -> String {
        match self {
            Self::One(one) => literal(*one),
            Self::Set(set) => format!("[{set}]"),
        }
    }
}

fn literal(one: char) -> String {
    format!(r"\x{{{:X}}}", u32::from(one))
}
