//! The word lists that only planning needs.

use std::{collections::HashSet, sync::LazyLock};

/// Whether the list called `list` has a lower-case word, as it is spelt.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    static ALL: LazyLock<HashSet<(&str, &str)>> = LazyLock::new(|| {
        let lists = include_str!("lists.txt").lines().filter_map(|line| line.split_once(':'));
        lists.flat_map(|(list, words)| words.split_whitespace().map(move |w| (list, w))).collect()
    });
    ALL.contains(&(list, word))
}
