//! Every weight that ranking uses.
//!
//! `cargo xtask fit` fits `signals` to labelled requests. The others were set by trial.

use crate::rank::Signals;

pub(crate) struct Weights {
    pub(crate) zones: Zones,
    pub(crate) words: Words,
    /// What each signal adds to the logarithm of a candidate's odds.
    pub(crate) signals: Signals,
    /// What it adds that the request names the candidate's source.
    pub(crate) named_source: f32,
    /// The difference in that logarithm that makes a score `e` times lower.
    pub(crate) temperature: f32,
    /// The part of a score that comes from the best-fitting clause; the whole request gives the rest.
    pub(crate) clauses: f32,
    /// How far a clause that fits nothing well is held back: at 0, every clause's best is equal.
    pub(crate) weak_clause: f32,
    pub(crate) providers: Providers,
    /// The share of the words in a score that a model has a part in.
    pub(crate) words_beside_meaning: f32,
    pub(crate) served_by_words: Served,
    pub(crate) served_by_meaning: Served,
    /// The chance that the first five hits must have between them, for an answer to be confident.
    pub(crate) least_certainty: f32,
}

/// The parts of a contract.
pub(crate) struct Zones {
    pub(crate) name: Zone,
    pub(crate) headline: Zone,
    pub(crate) description: Zone,
    pub(crate) tags: Zone,
    pub(crate) tool: Zone,
    pub(crate) argument_names: Zone,
    pub(crate) argument_text: Zone,
    pub(crate) members: Zone,
    pub(crate) fields: Zone,
    pub(crate) nested_fields: Zone,
}

#[derive(Clone, Copy)]
pub(crate) struct Zone {
    pub(crate) weight: f32,
    pub(crate) typical_length: f32,
    /// BM25's `b`: how much a longer text dilutes each word.
    pub(crate) dilution: f32,
}

/// The lexical score.
pub(crate) struct Words {
    /// BM25's `k1`: how soon repeating a term stops adding to its score.
    pub(crate) saturation: f32,
    pub(crate) rarity_power: f32,
    /// The worth of a common verb, beside a noun's.
    pub(crate) verb: f32,
    /// That of a number, or of a word that turns up in requests about anything.
    pub(crate) vague: f32,
    /// That of a synonym for a word that is in no endpoint's name.
    pub(crate) synonym: f32,
    /// That of a synonym for one that is.
    pub(crate) second_synonym: f32,
    /// That of `watcher` for `watch`.
    pub(crate) derived: f32,
    /// The gain for two words that are neighbours in both texts.
    pub(crate) phrase: f32,
    /// The gain when the request says all of a name, which favours `/orders` over `/orders/notes`.
    pub(crate) whole_name: f32,
    /// The factor for a source that the request names.
    pub(crate) named_source: f32,
    /// That for an endpoint that finds or gets a record, when the request names some thing.
    pub(crate) lookup: f32,
    /// That for one that is deprecated, cannot be called, or is a `HEAD` or `OPTIONS`.
    pub(crate) discouraged: f32,
    /// That for one that may do what the verb asks.
    pub(crate) similar_action: f32,
    /// That for one that does not.
    pub(crate) other_action: f32,
    pub(crate) unasked_deletion: f32,
}

/// Endpoints that yield the identifier which a good hit needs.
pub(crate) struct Providers {
    /// The part of that hit's score that passes to a finder, when the request names a value.
    pub(crate) to_finder: f32,
    /// The part that passes to any other provider.
    pub(crate) to_listing: f32,
    /// The part of its own score that a provider adds.
    pub(crate) own_score: f32,
    /// In the choice among providers, what it counts to be about nothing else.
    pub(crate) focus: f32,
    /// What it counts there to be a finder.
    pub(crate) finder: f32,
}

/// The logarithm of the odds that a catalogue serves a request. `rank::confidence` has the terms.
pub(crate) struct Served {
    pub(crate) explained: f32,
    pub(crate) named: f32,
    pub(crate) known: f32,
    pub(crate) closeness: f32,
    pub(crate) size: f32,
    pub(crate) bias: f32,
}

const fn zone(weight: f32, typical_length: f32, dilution: f32) -> Zone {
    Zone { weight, typical_length, dilution }
}

pub(crate) static WEIGHTS: Weights = Weights {
    zones: Zones {
        name: zone(2.7, 4.5, 0.5),
        headline: zone(1.2, 13.0, 0.4),
        description: zone(0.7, 15.0, 0.6),
        tags: zone(0.8, 2.0, 0.4),
        tool: zone(0.6, 3.0, 0.6),
        argument_names: zone(0.7, 6.0, 0.6),
        argument_text: zone(0.5, 20.0, 0.6),
        members: zone(0.7, 20.0, 0.5),
        fields: zone(0.6, 12.0, 0.6),
        nested_fields: zone(0.3, 25.0, 0.6),
    },
    words: Words {
        saturation: 2.0,
        rarity_power: 1.2,
        verb: 0.6,
        vague: 0.35,
        synonym: 0.8,
        second_synonym: 0.55,
        derived: 0.7,
        phrase: 0.25,
        whole_name: 0.7,
        named_source: 4.0,
        lookup: 1.5,
        discouraged: 0.8,
        similar_action: 0.85,
        other_action: 0.62,
        unasked_deletion: 0.9,
    },
    signals: Signals {
        log_score: 1.76,
        score: 1.65,
        covered: 1.18,
        covered_by_title: 1.16,
        written: 0.10,
        returned: 0.71,
        verb_in_title: 1.47,
        verb_is_written: 0.13,
        object_is_resource: 0.45,
        resource_said: 1.05,
        resource_unsaid: -0.73,
        parents_unsaid: -1.44,
        name_unsaid: -0.73,
        headline_unsaid: -0.57,
        steps_unsaid: -0.26,
        verb_unsaid: -0.73,
        reads: 2.12,
        creates: 0.78,
        updates: 1.01,
        deletes: 1.19,
        writes: 2.36,
        command_special: 1.45,
        command_create: 1.44,
        plural_list: 1.41,
        plain_update: 0.55,
        plain_delete: 1.34,
        central_update: 0.28,
        root_size: 0.26,
        depth: -0.32,
        marginal: -1.16,
        described: 0.43,
        arguments: 0.68,
        mine: 0.48,
        identified: 1.19,
        place_is_parent: 2.01,
        place_is_made: -0.85,
        object_is_parent: 1.27,
        makes_definite: -0.96,
    },
    named_source: 5.0,
    temperature: 6.0,
    clauses: 0.65,
    weak_clause: 0.45,
    providers: Providers {
        to_finder: 0.8,
        to_listing: 0.4,
        own_score: 0.3,
        focus: 0.2,
        finder: 1.5,
    },
    words_beside_meaning: 0.4,
    served_by_words: Served {
        explained: 4.3,
        named: 3.0,
        known: 3.6,
        closeness: 0.0,
        size: -0.6,
        bias: -2.3,
    },
    served_by_meaning: Served {
        explained: 2.2,
        named: 0.0,
        known: 1.2,
        closeness: 14.3,
        size: 0.0,
        bias: -6.4,
    },
    least_certainty: 0.6,
};
