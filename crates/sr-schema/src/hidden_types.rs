//! Fields that are hidden by their type, as `User.email` is, or behind another name.
//!
//! A reply does not say which type each of its objects has. So this holds only for an endpoint that
//! [sends its selection](sr_model::EndpointSpec::sends_selection), and never asks for such a field.

use serde_json::Value;
use sr_model::{Endpoint, Schema, walk};

use crate::Hidden;

impl Hidden {
    /// The schemas, borrowed from `endpoint`, that declare a field which is hidden by its type or
    /// under its [original name](Schema::ORIGIN). [`Hidden::hides`] knows only the ids of fields.
    pub fn declarations<'a>(&self, endpoint: &'a Endpoint) -> Vec<&'a Value> {
        let mut found = Vec::new();
        if self.is_empty() || !endpoint.sends_selection {
            return found;
        }
        let definitions = endpoint.definitions();
        for (name, field) in self.ids().filter_map(|id| id.split_once('.')) {
            let types = definitions.get(name).map(|it| definitions.branches(it));
            found.extend(types.iter().flatten().filter_map(|it| it.get("properties")?.get(field)));
        }
        let mut pending: Vec<_> = endpoint.output_schemas().map(|it| (it, String::new())).collect();
        while let Some((schema, mut way)) = pending.pop() {
            if let Some((name, types)) = Schema::origin(schema) {
                way = if way.is_empty() { name.to_owned() } else { format!("{way}.{name}") };
                let mut typed = self.ids().filter_map(|id| id.split_once('.'));
                let is_it = |(of, field)| field == name && types.iter().any(|it| it == of);
                found.extend((self.hides(&way) || typed.any(is_it)).then_some(schema));
            }
            walk::children(schema, |_, child| pending.push((child, way.clone())));
        }
        found
    }

    /// The names of the [declarations](Hidden::declarations), as a result would have them.
    pub(crate) fn declared_names<'a>(&self, endpoint: &'a Endpoint) -> Vec<&'a str> {
        let hidden = self.declarations(endpoint);
        if hidden.is_empty() {
            return Vec::new();
        }
        let shared = endpoint.definitions().iter().map(|(_, schema)| &**schema);
        let objects = endpoint.output_schemas().flat_map(walk::descendants).chain(shared);
        let members = objects.filter_map(|it| it.get("properties")?.as_object()).flatten();
        let members = members.filter(|(_, it)| hidden.iter().any(|own| std::ptr::eq(*own, *it)));
        let mut names: Vec<_> = members.map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
