//! The parts of a request that each ask for one thing.

use crate::{
    intent::Intent,
    token::{Shape, Token, tokens},
};

/// How many tokens after it a caveat reaches, as far as values go.
const CAVEAT_REACH: usize = 4;

/// A stretch of a request.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub(crate) tokens: Vec<Token>,
    pub(crate) intent: Intent,
    /// What, anywhere in the request, denies something, sets a condition or only wonders.
    pub(crate) caveat: Option<String>,
}

impl Clause {
    /// The whole request as one clause.
    pub(crate) fn whole(text: &str) -> Self {
        let tokens = tokens(text);
        let caveat = caveat(text, &tokens);
        Self { intent: Intent::of(&tokens), tokens, caveat }
    }

    /// Starts a new clause wherever a command or a question follows a break.
    pub(crate) fn split(&self) -> Vec<Self> {
        let (mut clauses, mut rest) = (Vec::new(), self.tokens.as_slice());
        while let Some((first, others)) = split_where(rest, |before, after| {
            let has_subject = before.iter().any(|token| token.subjects().next().is_some());
            has_subject && Intent::of(before).is_stated() && Intent::of(after).is_stated()
                || has_value(before) && Intent::of(after).is_write()
        }) {
            clauses.push(self.part(first, Intent::of(first)));
            rest = others;
        }
        clauses.push(self.part(rest, Intent::of(rest)));
        clauses
    }

    /// The parts that each name a value of their own, as in `order 7 and the email of customer 3`.
    pub(crate) fn by_values(&self) -> Vec<Self> {
        let (mut clauses, mut rest) = (Vec::new(), self.tokens.as_slice());
        while let Some((first, others)) = split_where(rest, |before, after| {
            has_value(before) && has_value(after) && after.first().is_some_and(|t| !t.is_value())
        }) {
            clauses.push(self.part(first, self.intent));
            rest = others;
        }
        clauses.push(self.part(rest, self.intent));
        clauses
    }

    pub(crate) fn text(&self) -> String {
        self.joined(|token| Some(token.written()))
    }

    /// What to search for. A quotation is data, and says nothing about the endpoint.
    pub(crate) fn topic(&self) -> String {
        self.joined(|token| match &token.shape {
            Shape::Assigned(name) => Some(name.clone()),
            _ => (!token.words.is_empty()).then(|| token.text.clone()),
        })
    }

    /// Whether a caveat stands shortly before the token at `place`.
    pub(crate) fn has_caveat_before(&self, place: usize) -> bool {
        self.tokens.iter().take(place).rev().take(CAVEAT_REACH).any(Token::is_caveat)
    }

    /// Whether the token at `place` is an item of a list.
    pub(crate) fn is_listed_at(&self, place: usize) -> bool {
        let mut before = self.tokens.iter().take(place).rev().take_while(|t| t.is_grammar());
        self.tokens.iter().skip(place).take(2).any(|token| token.after_break)
            || before.any(|token| token.after_break)
    }

    fn part(&self, tokens: &[Token], intent: Intent) -> Self {
        let mut tokens = tokens.to_vec();
        tokens.iter_mut().take(1).for_each(|first| first.after_break = false);
        Self { tokens, intent, caveat: self.caveat.clone() }
    }

    fn joined(&self, spell: impl Fn(&Token) -> Option<String>) -> String {
        let pieces = self.tokens.iter().filter_map(|token| {
            Some(format!("{}{}", if token.after_break { ", " } else { " " }, spell(token)?))
        });
        pieces.collect::<String>().trim_start_matches([',', ' ']).to_owned()
    }
}

/// `can you delete it?` is a polite command, and `can I delete it` is none.
fn caveat(text: &str, tokens: &[Token]) -> Option<String> {
    let word = tokens.iter().find(|token| token.is_caveat() || token.is("uncertain"));
    let mut pairs = tokens.iter().zip(tokens.iter().skip(1));
    let leave = pairs.find(|(first, next)| first.is("modal") && next.is("speaker"));
    let asks = text.trim_end().ends_with(['?', '？']) && !tokens.iter().any(|t| t.is("listener"));
    word.map(|token| token.text.clone())
        .or_else(|| leave.map(|(first, next)| format!("{} {}", first.text, next.text)))
        .or_else(|| asks.then(|| "?".to_owned()))
}

fn has_value(tokens: &[Token]) -> bool {
    tokens.iter().any(Token::is_value)
}

/// The tokens before and after the first break that `fits`.
fn split_where(
    tokens: &[Token],
    fits: impl Fn(&[Token], &[Token]) -> bool,
) -> Option<(&[Token], &[Token])> {
    let breaks = tokens.iter().enumerate().skip(1).filter(|(_, token)| token.after_break);
    breaks.map(|(place, _)| tokens.split_at(place)).find(|(before, after)| fits(before, after))
}
