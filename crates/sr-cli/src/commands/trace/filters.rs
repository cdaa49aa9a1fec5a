//! Which records `trace` lists.

use clap::{Args, builder::PossibleValuesParser, builder::TypedValueParser};
use jiff::{Span, SpanRelativeTo, Timestamp, civil::DateTime, tz::TimeZone};
use schemarouter::{Principal, policy::Verdict};
use sr_ports::stores::RecordQuery;

#[derive(Args)]
#[group(id = "filters", multiple = true, conflicts_with = "run")]
pub(super) struct Filters {
    /// Only this route, or with `*` at the end, those that start so
    #[arg(long, value_name = "ROUTE", value_parser = route)]
    route: Option<String>,
    /// Only the principal with this pseudonym; --principal takes the name itself
    #[arg(long, value_name = "HEX")]
    pseudonym: Option<String>,
    /// Only calls that policy judged so
    #[arg(long, value_parser = PossibleValuesParser::new(["allow", "ask", "deny"])
        .try_map(|name| serde_json::from_value::<Verdict>(name.into())))]
    verdict: Option<Verdict>,
    /// From this time on: 2026-03-01, 2026-03-01T09:30+01:00, or an age such as 2h or 7d
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<u64>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<u64>,
}

impl Filters {
    pub(super) fn query(&self, principal: Option<Principal>) -> RecordQuery {
        let mut query = RecordQuery::latest(0);
        query.principal = self.pseudonym.clone().or(principal.map(|it| it.pseudonym()));
        (query.route, query.verdict) = (self.route.clone(), self.verdict);
        (query.since_ms, query.until_ms) = (self.since, self.until);
        query
    }
}

fn route(text: &str) -> Result<String, &'static str> {
    match text.strip_suffix('*').unwrap_or(text).contains('*') {
        true => Err("`*` can stand only at the end, as in `shop.*`"),
        false => Ok(text.to_owned()),
    }
}

/// A time without an offset is in UTC, as the times that are printed are.
fn time(text: &str) -> Result<u64, &'static str> {
    let in_utc = |_| TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?);
    let ago = |_| {
        let age = text.parse::<Span>()?.to_duration(SpanRelativeTo::days_are_24_hours())?;
        Timestamp::now().checked_sub(age.abs())
    };
    let time = text.parse::<Timestamp>().or_else(in_utc).or_else(ago);
    let time =
        time.map_err(|_| "write a date, a date and time, or an age such as 30m, 2h or 7d")?;
    Ok(u64::try_from(time.as_millisecond()).unwrap_or(0))
}
