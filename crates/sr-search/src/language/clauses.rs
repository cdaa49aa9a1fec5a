//! The shape of a request: its clauses, and the values that it names.

use super::Vocabulary;

const MAX_CLAUSES: usize = 16;
/// A shorter stretch is an item of a list or an aside, and stays with its neighbour.
const MIN_KEYWORDS: usize = 2;

/// The stretches of `text` that may each ask for something else. A simple request has one.
pub(crate) fn clauses(text: &str, vocabulary: &mut Vocabulary) -> Vec<String> {
    let mut clauses: Vec<(String, usize)> = Vec::new();
    for stretch in stretches(text) {
        let keywords = vocabulary.keywords(&stretch).len();
        let full = clauses.len() == MAX_CLAUSES;
        match clauses.last_mut() {
            Some((last, count)) if full || keywords.min(*count) < MIN_KEYWORDS => {
                *last = format!("{last} {stretch}");
                *count += keywords;
            }
            _ => clauses.push((stretch, keywords)),
        }
    }
    clauses.into_iter().map(|(clause, _)| clause).collect()
}

/// The text between punctuation marks and conjunctions.
fn stretches(text: &str) -> Vec<String> {
    const CONJUNCTIONS: [&str; 7] =
        [" as well as ", " along with ", " and ", " then ", " while ", " also ", " 그리고 "];
    const MARKS: [&str; 11] = [". ", "? ", "! ", "; ", ", ", "。", "？", "！", "；", "，", "然后"];
    let breaks = CONJUNCTIONS.iter().chain(&MARKS);
    let marked = breaks.fold(text.to_owned(), |text, mark| text.replace(mark, " \n "));
    marked.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// The words of `text` that look like values: quoted, or capitalised inside a sentence.
pub(crate) fn named_values(text: &str) -> impl Iterator<Item = &str> {
    const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
    let (mut quoted, mut sentence_start, mut first) = (false, true, true);
    text.split_whitespace().filter(move |word| {
        quoted |= !first && word.starts_with(QUOTES);
        let capitalised = word.starts_with(char::is_uppercase)
            && word.chars().nth(1).is_some_and(char::is_alphabetic);
        let named = quoted || (capitalised && !sentence_start);
        quoted &= !word.trim_end_matches(['.', ',', '?', '!']).ends_with(QUOTES);
        (sentence_start, first) = (word.ends_with(['.', '?', '!']), false);
        named
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_stay_inside_their_clause() {
        let text = "List red, green and blue. Then cancel order 7 and email the buyer";
        let expected = ["List red green blue", "Then cancel order 7", "email the buyer"];
        assert_eq!(clauses(text, &mut Vocabulary::default()), expected);
    }

    #[test]
    fn values_are_quoted_or_capitalised() {
        let text = "Can I tag Ada's order 'very late' today? Thanks";
        assert_eq!(named_values(text).collect::<Vec<_>>(), ["Ada's", "'very", "late'"]);
    }
}
