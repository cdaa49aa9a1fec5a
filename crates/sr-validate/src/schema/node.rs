//! A compiled schema.

use std::{ops::RangeInclusive, sync::Arc};

use serde_json::Number;

use super::{constants::Constants, number::Bound, pattern::Pattern, properties::Properties};

/// A set of kinds of value, with one bit for each of [`TYPES`](super::keyword::TYPES).
pub(crate) type Kinds = u8;

pub(crate) const NULL: Kinds = 1;
pub(crate) const BOOLEAN: Kinds = 1 << 1;
pub(crate) const INTEGER: Kinds = 1 << 2;
/// A number that need not be whole.
pub(crate) const FRACTION: Kinds = 1 << 3;
pub(crate) const NUMBER: Kinds = INTEGER | FRACTION;
pub(crate) const STRING: Kinds = 1 << 4;
pub(crate) const ARRAY: Kinds = 1 << 5;
pub(crate) const OBJECT: Kinds = 1 << 6;
pub(crate) const ANY: Kinds = (1 << 7) - 1;

/// The kind of the value that starts with `byte`. A number is of two until it has been read.
#[inline]
pub(crate) fn kind_of(byte: u8) -> Kinds {
    match byte {
        b'{' => OBJECT,
        b'[' => ARRAY,
        b'"' => STRING,
        b't' | b'f' => BOOLEAN,
        b'n' => NULL,
        _ => NUMBER,
    }
}

/// The schema `true`.
pub(crate) static ANYTHING: Node = Node::of(ANY);

pub(crate) struct Node {
    /// What `type` admits. Nothing, for the schema `false`.
    pub(crate) admits: Kinds,
    /// The kinds of which it accepts every value.
    pub(crate) passes: Kinds,
    /// The kinds that it admits and to which no rule applies.
    pub(crate) unruled: Kinds,
    /// Whether it is the `additionalProperties` or `unevaluatedProperties` of another.
    pub(crate) is_for_undeclared: bool,
    pub(crate) constants: Vec<Constants>,
    /// What is checked while an object is read.
    pub(crate) properties: Option<Box<Properties>>,
    /// What is checked while an array is read.
    pub(crate) items: Option<Box<Items>>,
    /// What is checked once the value has been read, each with the kinds that it judges.
    pub(crate) rules: Vec<(Kinds, Rule)>,
}

pub(crate) struct Items {
    pub(crate) leading: Vec<Node>,
    pub(crate) others: Option<Node>,
    pub(crate) count: RangeInclusive<usize>,
}

pub(crate) enum Rule {
    /// The definition at this position.
    Reference(usize),
    /// A part of `allOf`.
    All(Node),
    AnyOf(Vec<Node>),
    OneOf(Vec<Node>),
    Not(Node),
    /// `if`, `then` and `else`.
    Conditional(Box<[Node; 3]>),
    Bound(Bound, Number),
    MultipleOf(Number),
    Length(RangeInclusive<usize>),
    Pattern(Arc<Pattern>),
    Contains(Node, RangeInclusive<usize>),
    UniqueItems,
    PropertyNames(Node),
    DependentRequired(String, Vec<String>),
    DependentSchema(String, Node),
    /// `unevaluatedItems` or `unevaluatedProperties`, as its kind says.
    Unevaluated(Node),
    /// A keyword that cannot be evaluated. It passes, and the value is noted.
    Unenforced(String),
}

impl Node {
    /// A schema that has only a type.
    pub(crate) const fn of(admits: Kinds) -> Self {
        Self {
            admits,
            passes: admits,
            unruled: admits,
            is_for_undeclared: false,
            constants: Vec::new(),
            properties: None,
            items: None,
            rules: Vec::new(),
        }
    }
}
