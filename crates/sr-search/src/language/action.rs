//! What an endpoint seems to do.

use sr_model::{Effect, EndpointSpec};

use super::{Role, Vocabulary, Word};

/// A guess from wording. It orders hits and grants nothing: only an `Effect` speaks to policy.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Action {
    Read,
    Create,
    Update,
    Delete,
}

impl Action {
    /// What an endpoint does, by its effect, then its wording, then its method.
    pub fn done_by(endpoint: &EndpointSpec, vocabulary: &mut Vocabulary) -> Option<Self> {
        match endpoint.effect {
            Effect::ReadOnly => return Some(Self::Read),
            Effect::Destructive => return Some(Self::Delete),
            Effect::Mutating | Effect::Unclassified => {}
        }
        let method = endpoint.http.as_ref().map_or("", |http| &http.method);
        let first_word = |text| str::split_whitespace(text).next().unwrap_or_default();
        // A name that was made from the method says nothing more than the method.
        let made_up = vocabulary.words(method).first().map(|word| word.term);
        [first_word(&endpoint.summary), &endpoint.source_name, first_word(&endpoint.description)]
            .into_iter()
            .flat_map(|text| vocabulary.words(text))
            .filter(|word| Some(word.term) != made_up)
            .find_map(|word| Self::of_verb(&word))
            .or(match method {
                "POST" => Some(Self::Create),
                "PUT" | "PATCH" => Some(Self::Update),
                _ => None,
            })
    }

    fn of_verb(word: &Word) -> Option<Self> {
        if let Role::Verb(action) = word.role { Some(action) } else { None }
    }
}
