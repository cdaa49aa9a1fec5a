//! The names by which callers know arguments, where those on the wire would meet.

use std::collections::{HashMap, HashSet};

use sr_model::{Location, ParameterSpec};

/// A name that occurs in several locations gets its location as a prefix in each.
pub(super) fn make_distinct(parameters: &mut [ParameterSpec]) {
    let mut uses: HashMap<&str, usize> = HashMap::with_capacity(parameters.len());
    parameters.iter().for_each(|parameter| *uses.entry(&parameter.name).or_default() += 1);
    if uses.len() == parameters.len() {
        return;
    }
    let unique = uses.into_iter().filter(|(_, uses)| *uses == 1);
    let mut taken: HashSet<String> = unique.map(|(name, _)| name.to_owned()).collect();
    let mut clashing: Vec<_> = parameters.iter_mut().filter(|p| !taken.contains(&p.name)).collect();
    clashing.sort_by(|a, b| a.name.cmp(&b.name));
    for parameter in clashing {
        prefix(parameter, &mut taken);
    }
}

/// The arguments `outside` the body keep their names whichever body is chosen, so only the members
/// of another body can give way.
pub(super) fn make_distinct_from<'p>(
    outside: impl Iterator<Item = &'p ParameterSpec>,
    members: &mut [ParameterSpec],
) {
    let outside: HashSet<_> = outside.flat_map(|it| [&it.name, &it.wire_name]).collect();
    let all = outside.iter().copied().chain(members.iter().map(|member| &member.name));
    let mut taken: HashSet<String> = all.cloned().collect();
    let mut clashing: Vec<_> = members.iter_mut().filter(|it| outside.contains(&it.name)).collect();
    clashing.sort_by(|a, b| a.name.cmp(&b.name));
    clashing.into_iter().for_each(|member| prefix(member, &mut taken));
}

fn prefix(parameter: &mut ParameterSpec, taken: &mut HashSet<String>) {
    parameter.name = match parameter.location {
        Location::BodyField => format!("body__{}", parameter.name),
        location => format!("{location}__{}", parameter.name),
    };
    while !taken.insert(parameter.name.clone()) {
        parameter.name.push('_');
    }
}
