//! What speaks for or against a candidate, beside its words.

/// Declares [`Signals`], which can also be read as a list.
macro_rules! signals {
    ($($(#[$about:meta])* $name:ident,)*) => {
        /// A number for each signal: its value for one endpoint ("it"), or else its weight.
        #[derive(Default)]
        pub(crate) struct Signals {
            $($(#[$about])* pub(crate) $name: f32,)*
        }

        impl Signals {
            pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

            pub(crate) fn from_values(values: &[f32]) -> Self {
                let mut values = values.iter().copied();
                Self { $($name: values.next().unwrap_or(0.0),)* }
            }

            pub(crate) fn values(&self) -> impl Iterator<Item = f32> + use<> {
                [$(self.$name),*].into_iter()
            }
        }
    };
}

signals! {
    /// The logarithm of `score`.
    log_score,
    /// Its lexical score, as a part of the best one.
    score,
    /// The part of the request that it has anywhere.
    covered,
    /// The part that its names or its headline have.
    covered_by_title,
    /// For a change, the part that only its writable members and their values have.
    written,
    /// For a read, the part that only its output has.
    returned,
    /// Its names or its headline have the request's verb.
    verb_in_title,
    /// It is an update that mentions the command: "close", `closed`.
    verb_is_written,
    /// Its resource is the request's object.
    object_is_resource,
    /// The part of its resource that the request says.
    resource_said,
    /// The rarity of the words of its resource that the request does not say.
    resource_unsaid,
    /// The same for the rest of its path.
    parents_unsaid,
    /// The same for the rest of its name.
    name_unsaid,
    /// The same for its headline.
    headline_unsaid,
    /// The logarithm of the number of words further up in its path that the request does not say.
    steps_unsaid,
    /// It has a verb of its own, such as `watch`, that the request does not say.
    verb_unsaid,
    /// A read is asked for, and it reads.
    reads,
    /// Something new is asked for, and it creates.
    creates,
    /// An update is asked for, and it updates.
    updates,
    /// A removal is asked for, and it deletes.
    deletes,
    /// Any change is asked for, and it does not read.
    writes,
    /// A command is given, and it writes under a verb of its own, such as `reboot`.
    command_special,
    /// A command is given, and it creates.
    command_create,
    /// Several things are asked for, and it lists.
    plural_list,
    /// A change is asked for, and it updates a record that the request names.
    plain_update,
    /// A removal is asked for, and it deletes a record that the request names.
    plain_delete,
    /// For an update of a record, the logarithm of the number of endpoints at or below that.
    central_update,
    /// The logarithm of the number of endpoints in its outermost collection.
    root_size,
    /// How many collections it lies in.
    depth,
    /// It is administrative or the like, and the request does not say so.
    marginal,
    /// The logarithm of the length of its description.
    described,
    /// The logarithm of the number of its arguments.
    arguments,
    /// The request says "my", and it is about whoever calls.
    mine,
    /// The request has an identifier, and its path ends in one.
    identified,
    /// A noun behind a preposition is further up in its path.
    place_is_parent,
    /// It creates or deletes what stands behind a preposition: the board in "add a card to the board".
    place_is_made,
    /// The object of a command is further up in its path: "reboot a server".
    object_is_parent,
    /// It creates what the request takes to exist.
    makes_definite,
}

impl Signals {
    pub(crate) fn weighed_by(&self, weights: &Self) -> f32 {
        self.values().zip(weights.values()).map(|(value, weight)| value * weight).sum()
    }
}
