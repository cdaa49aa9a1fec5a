//! Route patterns: as they are written, and compiled into one set.

use std::fmt;

use globset::{Glob, GlobSet};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use sr_model::{Error, ErrorCode, Result};

/// One glob on routes, or several: `"shop.get*"` or `["shop.get*", "crm.*"]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Globs(Vec<String>);

impl Globs {
    /// Each glob as it is written.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

impl From<&str> for Globs {
    fn from(glob: &str) -> Self {
        Self(vec![glob.to_owned()])
    }
}

impl From<String> for Globs {
    fn from(glob: String) -> Self {
        Self(vec![glob])
    }
}

impl From<Vec<String>> for Globs {
    fn from(globs: Vec<String>) -> Self {
        Self(globs)
    }
}

impl<const N: usize> From<[&str; N]> for Globs {
    fn from(globs: [&str; N]) -> Self {
        Self(globs.map(str::to_owned).into())
    }
}

impl fmt::Display for Globs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let globs = deserializer.deserialize_any(OneOrMany)?;
        // Checked here as well as when compiling, so that the error points into the file.
        for glob in globs.iter() {
            Glob::new(glob).map_err(de::Error::custom)?;
        }
        Ok(globs)
    }
}

struct OneOrMany;

impl<'de> Visitor<'de> for OneOrMany {
    type Value = Globs;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a glob on routes, or a list of them")
    }

    fn visit_str<E>(self, glob: &str) -> Result<Globs, E> {
        Ok(glob.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Globs, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Globs)
    }
}

/// Many globs, each belonging to a numbered owner, matched in one pass.
#[derive(Debug, Default)]
pub(crate) struct GlobIndex {
    sets: Vec<GlobSet>,
    owners: Vec<usize>,
}

/// One automaton for thousands of globs would pass the regex engine's size limit.
const GLOBS_PER_SET: usize = 512;

impl GlobIndex {
    /// Compiles the globs of each owner; owners are numbered from zero.
    pub(crate) fn new<'a>(lists: impl Iterator<Item = &'a Globs>) -> Result<Self> {
        let (mut owners, mut globs) = (Vec::new(), Vec::new());
        for (owner, list) in lists.enumerate() {
            for glob in list.iter() {
                owners.push(owner);
                globs.push(Glob::new(glob).map_err(malformed)?);
            }
        }
        let sets = globs.chunks(GLOBS_PER_SET).map(GlobSet::new).collect::<Result<_, _>>();
        Ok(Self { sets: sets.map_err(malformed)?, owners })
    }

    /// The positions of the globs that match, counted over all owners' lists.
    pub(crate) fn positions(&self, route: &str) -> impl Iterator<Item = usize> {
        self.sets.iter().enumerate().flat_map(move |(number, set)| {
            set.matches(route).into_iter().map(move |glob| number * GLOBS_PER_SET + glob)
        })
    }

    /// The owners with a glob that matches, ascending.
    pub(crate) fn owners(&self, route: &str) -> Vec<usize> {
        let mut owners: Vec<_> =
            self.positions(route).filter_map(|glob| self.owners.get(glob).copied()).collect();
        owners.dedup();
        owners
    }
}

pub(crate) fn malformed(error: globset::Error) -> Error {
    Error::new(ErrorCode::InvalidConfig, error.to_string())
}
