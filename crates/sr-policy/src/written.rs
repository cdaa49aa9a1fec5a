//! A rule as a configuration file writes it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use sr_model::Effect;

use crate::argument::ArgumentTest;
use crate::audience::{Audience, present};
use crate::criteria::Criteria;
use crate::rule::compile_paths;
use crate::{Condition, Globs, Rule, Verdict};

/// An exception has the same keys as a rule, less its verdict, its reason and `unless`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a rule, such as `allow: shop.addNote`")]
pub(crate) struct Written {
    #[serde(deserialize_with = "present")]
    allow: Option<Globs>,
    #[serde(deserialize_with = "present")]
    ask: Option<Globs>,
    #[serde(deserialize_with = "present")]
    deny: Option<Globs>,
    #[serde(deserialize_with = "present")]
    effects: Option<Vec<Effect>>,
    #[serde(deserialize_with = "present")]
    paths: Option<Vec<String>>,
    #[serde(deserialize_with = "present")]
    methods: Option<Vec<String>>,
    #[serde(deserialize_with = "present")]
    tags: Option<Vec<String>>,
    #[serde(deserialize_with = "present")]
    subjects: Option<Vec<String>>,
    #[serde(deserialize_with = "present")]
    roles: Option<Vec<String>>,
    attributes: BTreeMap<String, Condition>,
    arguments: BTreeMap<String, Condition>,
    #[serde(deserialize_with = "one_or_many")]
    unless: Vec<Written>,
    reason: Option<Arc<str>>,
}

impl TryFrom<Written> for Rule {
    type Error = String;

    fn try_from(mut written: Written) -> Result<Self, String> {
        let mut rule = match (written.allow.take(), written.ask.take(), written.deny.take()) {
            (Some(routes), None, None) => Self::new(Verdict::Allow, routes),
            (None, Some(routes), None) => Self::new(Verdict::Ask, routes),
            (None, None, Some(routes)) => Self::new(Verdict::Deny, routes),
            _ => return Err("a rule has exactly one of `allow`, `ask` and `deny`".into()),
        };
        rule.reason = written.reason.take();
        let exceptions = std::mem::take(&mut written.unless).into_iter();
        rule.exceptions = exceptions.map(Written::into_criteria).collect::<Result<_, _>>()?;
        rule.criteria = written.into_criteria()?;
        rule.check().map_err(|error| error.message().to_owned())?;
        Ok(rule)
    }
}

impl Written {
    fn into_criteria(self) -> Result<Criteria, &'static str> {
        let has_verdict = self.allow.is_some() || self.ask.is_some() || self.deny.is_some();
        if has_verdict || self.reason.is_some() || !self.unless.is_empty() {
            return Err("`unless` holds conditions only, such as `roles` or `arguments`");
        }
        let Self { effects, paths, methods, tags, subjects, roles, attributes, arguments, .. } =
            self;
        Ok(Criteria {
            effects,
            methods,
            tags,
            paths: paths.map(compile_paths),
            audience: Audience { subjects, roles, attributes },
            arguments: arguments
                .into_iter()
                .map(|(path, it)| ArgumentTest::new(path, it))
                .collect(),
        })
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Written>, D::Error> {
    deserializer.deserialize_any(Exceptions)
}

struct Exceptions;

impl<'de> Visitor<'de> for Exceptions {
    type Value = Vec<Written>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("conditions, such as `{roles: [admin]}`, or a list of them")
    }

    fn visit_map<A: MapAccess<'de>>(self, one: A) -> Result<Self::Value, A::Error> {
        Ok(vec![Written::deserialize(MapAccessDeserializer::new(one))?])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, many: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(many))
    }
}
