//! Looking through a source: its groups, and the routes of one group.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use sr_model::text::{closest, shorten};
use sr_model::{Effect, Endpoint, Error, ErrorCode, Result};
use sr_search::Visibility;

use crate::describe::json_len;
use crate::{Describe, View};

/// Room for what a page holds beside its entries.
const FRAME_BYTES: usize = 200;
const MAX_GROUP_CHARS: usize = 80;

/// What to list. A source's name alone converts into one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Browse<'a> {
    source: &'a str,
    group: Option<&'a str>,
    page: usize,
    max_bytes: usize,
    permitted_only: bool,
}

/// One page of a source's groups, or of a group's routes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// The groups by name, unless one group was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// The routes of that group, in the source's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<ListedRoute>,
    /// The number of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_page: Option<usize>,
}

/// The endpoints with one tag or, if they have none, with one start of their paths or names.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// What [`Browse::group`] takes.
    pub name: String,
    /// How many routes it has.
    pub count: usize,
}

/// One route of a group.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedRoute {
    /// `tool.endpoint`.
    pub route: String,
    /// One short line about it.
    pub summary: String,
    /// What a call does to the world.
    pub effect: Effect,
}

impl<'a> Browse<'a> {
    /// Asks for the first page of a source's groups.
    pub fn new(source: &'a str) -> Self {
        let max_bytes = Describe::DEFAULT_MAX_BYTES;
        Self { source, group: None, page: 1, max_bytes, permitted_only: false }
    }

    /// Asks for the routes of this group.
    pub fn group(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { group: name.into(), ..self }
    }

    /// Asks for this page. The first is 1.
    pub fn page(self, page: usize) -> Self {
        Self { page, ..self }
    }

    /// Sets the size of a page's JSON, which is at least 2,000.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes: max_bytes.max(2_000), ..self }
    }

    /// Leaves out the endpoints that policy denies and those that are suspended.
    pub fn permitted_only(self) -> Self {
        Self { permitted_only: true, ..self }
    }

    /// The entries of the page that is asked for, and the number of the next.
    fn cut<T: Serialize>(
        &self,
        entries: impl Iterator<Item = T>,
    ) -> Result<(Vec<T>, Option<usize>)> {
        let (mut kept, mut pages, mut room) = (Vec::new(), 0, 0);
        for entry in entries {
            let size = json_len(&entry) + 1;
            if size > room {
                (pages, room) = (pages + 1, self.max_bytes - FRAME_BYTES);
            }
            room = room.saturating_sub(size);
            kept.extend((pages == self.page).then_some(entry));
        }
        if kept.is_empty() {
            let message = format!("there is no page {}; the last is {pages}", self.page);
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        Ok((kept, (self.page < pages).then(|| self.page + 1)))
    }
}

impl<'a> From<&'a str> for Browse<'a> {
    fn from(source: &'a str) -> Self {
        Self::new(source)
    }
}

impl View {
    /// Lists the groups of a source, or the routes of one group.
    ///
    /// # Errors
    /// `unknown_route` or the error of the source's import; `invalid_arguments` when the group or
    /// the page does not exist.
    pub fn browse<'a>(&self, request: impl Into<Browse<'a>>) -> Result<Listing> {
        let request = request.into();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for endpoint in self.endpoints_of(request.source, request.permitted_only)? {
            for name in groups_of(&endpoint) {
                groups.entry(name).or_default().push(endpoint.clone());
            }
        }
        let Some(wanted) = request.group else {
            let groups = groups.into_iter().map(|(name, all)| Group { name, count: all.len() });
            let (groups, next_page) = request.cut(groups)?;
            return Ok(Listing { groups, next_page, ..Listing::default() });
        };
        let Some(endpoints) = groups.get(wanted) else {
            let message = format!("`{}` has no group {:?}", request.source, shorten(wanted, 200));
            let help = match closest(wanted, groups.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "leave `group` out to list them".to_owned(),
            };
            return Err(Error::new(ErrorCode::InvalidArguments, message).with_help(help));
        };
        let (routes, next_page) = request.cut(endpoints.iter().map(|endpoint| ListedRoute {
            route: endpoint.route().to_owned(),
            summary: sr_search::Hit::summary_of(endpoint),
            effect: endpoint.effect,
        }))?;
        Ok(Listing { routes, next_page, ..Listing::default() })
    }

    /// The endpoints that the caller may see of a source. With none, there is no such source.
    pub(crate) fn endpoints_of(&self, source: &str, permitted_only: bool) -> Result<Vec<Endpoint>> {
        let shows = |it: &Endpoint| self.visibility(it, permitted_only) != Visibility::Hidden;
        let tools = || self.registry.entries().map(|entry| entry.tool());
        let own = tools().filter(|tool| tool.name() == source).flat_map(|tool| tool.endpoints());
        let own: Vec<_> = own.filter(shows).collect();
        if !own.is_empty() {
            return Ok(own);
        }
        let is_shown = self.registry.policy().shows(&format!("{source}.*"), self.principal());
        if let Some(failed) = self.registry.failed(source).filter(|_| is_shown) {
            return Err(failed.error.clone());
        }
        let mut same_name = tools().filter_map(|tool| tool.endpoint(source));
        if same_name.any(|it| shows(&it)) {
            return Err(self.registry.missing(source, self.principal()));
        }
        let known = tools().filter(|tool| tool.endpoints().any(|it| shows(&it)));
        let known: Vec<_> = known.map(|tool| tool.name()).collect();
        let message = format!("there is no source {:?}", shorten(source, 200));
        let help = format!("a route is SOURCE.ENDPOINT, and the sources are {known:?}");
        Err(Error::new(ErrorCode::UnknownRoute, message)
            .with_help(shorten(&help, 400).into_owned()))
    }
}

fn groups_of(endpoint: &Endpoint) -> BTreeSet<String> {
    let tags = endpoint.tags.iter().map(|tag| tag.trim()).filter(|tag| !tag.is_empty());
    let mut names: Vec<_> = tags.collect();
    if names.is_empty() {
        let start = match &endpoint.http {
            Some(http) => {
                sr_search::language::path_segments(&http.path).find(|it| !it.contains('{'))
            }
            None => endpoint.name.split_once(['.', '/']).map(|(start, _)| start),
        };
        names.push(start.filter(|start| !start.is_empty()).unwrap_or("other"));
    }
    names.into_iter().map(|name| shorten(name, MAX_GROUP_CHARS).into_owned()).collect()
}
