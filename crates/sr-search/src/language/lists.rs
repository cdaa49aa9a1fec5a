//! The word lists: those that ship with the crate, and a user's changes to them.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, LazyLock, OnceLock},
};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use sr_model::{Error, ErrorCode, Result};

use super::{Action, Mark, Role, Term, Word, spellings};

/// Lists that give a role to every form of their words.
const ROLES: [(&str, Role); 5] = [
    ("vague", Role::Vague),
    ("read", Role::Verb(Action::Read)),
    ("create", Role::Verb(Action::Create)),
    ("update", Role::Verb(Action::Update)),
    ("delete", Role::Verb(Action::Delete)),
];

/// Lists that go by spelling: `us` is a stop word, while `use` is not.
const MARKS: [(&str, Mark); 12] = [
    ("stop", Mark::Stop),
    ("determiner", Mark::Determiner),
    ("question", Mark::Question),
    ("auxiliary", Mark::Auxiliary),
    ("preposition", Mark::Preposition),
    ("particle", Mark::Particle),
    ("command", Mark::Command),
    ("searching", Mark::Searching),
    ("speaker", Mark::Speaker),
    ("caller", Mark::Caller),
    ("current", Mark::Current),
    ("marginal", Mark::Marginal),
];

type Thesaurus = FxHashMap<Term, Vec<Term>>;

/// The lines of each list, by its name.
type Lines = BTreeMap<String, Vec<String>>;

/// What search knows of words beforehand: stop words, verbs, synonyms and the like.
///
/// The default is the built-in lists, which are mostly English. Clones are cheap.
///
/// ```
/// let words = sr_search::WordLists::default()
///     .extend("synonyms", ["matter case", "sku -> product"])?
///     .replace("marginal", ["internal"])?;
/// # Ok::<(), sr_model::Error>(())
/// ```
#[derive(Clone, Deserialize)]
#[serde(try_from = "Changes")]
pub struct WordLists(Arc<Tables>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Changes {
    replace: Lines,
    extend: Lines,
}

#[derive(Default)]
struct Tables {
    lines: Lines,
    usual: FxHashMap<Term, Term>,
    roles: FxHashMap<Term, Role>,
    marks: FxHashMap<String, u16>,
    /// Made on first use, since reading contracts needs neither.
    synonyms: OnceLock<Thesaurus>,
    related: OnceLock<Thesaurus>,
}

impl WordLists {
    /// Adds lines of words to the list with this name.
    pub fn extend(self, list: &str, lines: impl IntoIterator<Item: Into<String>>) -> Result<Self> {
        let known = self.0.lines.get(list).into_iter().flatten().cloned();
        let all: Vec<_> = known.chain(lines.into_iter().map(Into::into)).collect();
        self.replace(list, all)
    }

    /// Puts lines of words in place of the list with this name.
    pub fn replace(self, list: &str, lines: impl IntoIterator<Item: Into<String>>) -> Result<Self> {
        let mut all = self.0.lines.clone();
        let Some(known) = all.get_mut(list) else {
            let names = Vec::from_iter(all.into_keys()).join(", ");
            let message = format!("there is no word list {list:?}");
            let error = Error::new(ErrorCode::InvalidConfig, message);
            return Err(error.with_help(format!("the lists are {names}")));
        };
        *known = lines.into_iter().map(Into::into).collect();
        Ok(Self(Arc::new(Tables::new(all))))
    }

    /// Whether both are clones of one value.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// All that is known of one lower-case word.
    pub(crate) fn word(&self, spelling: &str) -> Word {
        let term = self.0.term(spelling);
        let marks = self.0.marks.get(spelling).copied().unwrap_or(0);
        let mut word = Word::new(spelling, term, marks);
        word.role = if word.is(Mark::Stop) {
            Role::Stop
        } else if spelling.bytes().all(|byte| byte.is_ascii_digit()) {
            Role::Number
        } else {
            self.0.roles.get(&term).copied().unwrap_or(Role::Topic)
        };
        word
    }

    /// The terms that mean the same as `term`.
    #[doc(hidden)]
    pub fn synonyms(&self, term: Term) -> &[Term] {
        let thesaurus = self.0.synonyms.get_or_init(|| self.0.thesaurus("synonyms"));
        thesaurus.get(&term).map_or(&[], Vec::as_slice)
    }

    /// The terms that a contract may use where a request says `term`: synonyms, then looser ones.
    pub(crate) fn alternatives(&self, term: Term) -> impl Iterator<Item = Term> {
        let related = self.0.related.get_or_init(|| self.0.thesaurus("related")).get(&term);
        let synonyms = self.synonyms(term);
        let others = related.into_iter().flatten().filter(|other| !synonyms.contains(other));
        synonyms.iter().chain(others).copied()
    }

    pub(crate) fn has_alternatives(&self, term: Term) -> bool {
        self.alternatives(term).next().is_some()
    }
}

impl Tables {
    fn new(lines: Lines) -> Self {
        let mut tables = Self::default();
        let of = |list: &str| lines.get(list).into_iter().flatten().map(|line| entries(line));
        for line in of("same") {
            let mut stems = line.iter().map(|word| Term::stem(word));
            let Some(usual) = stems.next() else { continue };
            tables.usual.extend(stems.map(|stem| (stem, usual)));
        }
        for (list, role) in ROLES {
            for word in of(list).flatten() {
                tables.roles.insert(tables.term(&word), role);
            }
        }
        for (list, mark) in MARKS {
            for word in of(list).flatten() {
                *tables.marks.entry(word).or_default() |= mark.bit();
            }
        }
        Self { lines, ..tables }
    }

    /// The term of a word's stem, or that of the usual spelling of the same word.
    fn term(&self, word: &str) -> Term {
        let term = Term::stem(word);
        self.usual.get(&term).copied().unwrap_or(term)
    }

    fn thesaurus(&self, list: &str) -> Thesaurus {
        let terms = |text| Vec::from_iter(entries(text).iter().map(|word| self.term(word)));
        let mut thesaurus = Thesaurus::default();
        for line in self.lines.get(list).into_iter().flatten() {
            let (said, meant) = match line.split_once("->") {
                Some((said, meant)) => (terms(said), terms(meant)),
                None => (terms(line), terms(line)),
            };
            for term in said {
                let known = thesaurus.entry(term).or_default();
                for other in &meant {
                    known.extend((*other != term && !known.contains(other)).then_some(other));
                }
            }
        }
        thesaurus
    }
}

/// The words of a line in lower case. One with hyphens, such as `turn-on`, is run together.
fn entries(line: &str) -> Vec<String> {
    let entry = |word: &str| match word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        true => word.to_owned(),
        false => spellings(word).concat(),
    };
    line.split([' ', '\t', '\n', ',']).map(entry).filter(|word| !word.is_empty()).collect()
}

impl Default for WordLists {
    fn default() -> Self {
        static BUILT_IN: LazyLock<WordLists> = LazyLock::new(|| {
            let content = |text: &'static str| text.lines().filter(|line| !line.starts_with('#'));
            let listed = content(include_str!("lists.txt")).filter_map(|line| line.split_once(':'));
            let synonyms = content(include_str!("synonyms.txt")).map(|line| ("synonyms", line));
            let related = content(include_str!("related.txt")).map(|line| ("related", line));
            let mut lines = Lines::new();
            for (list, words) in listed.chain(synonyms).chain(related) {
                lines.entry(list.to_owned()).or_default().push(words.to_owned());
            }
            WordLists(Arc::new(Tables::new(lines)))
        });
        BUILT_IN.clone()
    }
}

impl TryFrom<Changes> for WordLists {
    type Error = String;

    fn try_from(Changes { replace, extend }: Changes) -> Result<Self, String> {
        let replaced = replace
            .into_iter()
            .try_fold(Self::default(), |it, (list, lines)| it.replace(&list, lines));
        let extended = |lists| {
            extend.into_iter().try_fold(lists, |it: Self, (list, lines)| it.extend(&list, lines))
        };
        let explain =
            |error: Error| format!("{}: {}", error.message(), error.help().unwrap_or_default());
        replaced.and_then(extended).map_err(explain)
    }
}

impl fmt::Debug for WordLists {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WordLists").finish_non_exhaustive()
    }
}
