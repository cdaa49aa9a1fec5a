//! Which hosts and addresses may be dialled.

use std::future::Future;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::pin::Pin;
use std::str::FromStr;

use ipnet::IpNet;
use serde::Deserialize;
use sr_model::{Error, ErrorCode, Result};

use crate::failure::invalid_config;

/// The address policy of a client: a network class and an optional allowlist. Both must agree.
#[derive(Clone, Debug, Default)]
pub struct AddressPolicy {
    network: Network,
    allowed_hosts: Option<Vec<HostPattern>>,
}

impl AddressPolicy {
    /// With `None` every host is allowed; with an empty list, none.
    pub fn new(network: Network, allowed_hosts: Option<Vec<HostPattern>>) -> Self {
        Self { network, allowed_hosts }
    }

    /// Decides whether `host` may be reached at `address`, without touching the network.
    pub fn check(&self, host: &str, address: IpAddr) -> Result<()> {
        let address = address.to_canonical();
        if self.is_public_only() && !is_public(address) {
            let message = format!("`{host}` is at {address}, which is not a public address");
            return Err(Error::new(ErrorCode::NetworkDenied, message)
                .with_help("the source sets `network: public_only`"));
        }
        self.require(host, |pattern| pattern.matches_name(host) || pattern.contains(address))
    }

    /// Refuses a name that no address could redeem, so that it is not even looked up.
    pub(crate) fn check_before_lookup(&self, host: &str) -> Result<()> {
        self.require(host, |p| p.matches_name(host) || matches!(p.0, Pattern::Range(_)))
    }

    /// Judges a host that a proxy will resolve, by what can be seen here.
    pub(crate) fn check_proxied(&self, host: &str) -> Result<()> {
        match host.parse() {
            Ok(literal) => self.check(host, literal),
            Err(_) => self.require(host, |pattern| pattern.matches_name(host)),
        }
    }

    pub(crate) fn is_public_only(&self) -> bool {
        self.network == Network::PublicOnly
    }

    fn require(&self, host: &str, admits: impl Fn(&HostPattern) -> bool) -> Result<()> {
        if self.allowed_hosts.as_ref().is_none_or(|patterns| patterns.iter().any(admits)) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::NetworkDenied, format!("`{host}` is not an allowed host"))
            .with_help("add it to `allowed_hosts`"))
    }
}

/// The class of addresses that a source may reach.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Network {
    /// Loopback and private addresses too.
    #[default]
    Any,
    /// Globally routable unicast addresses only.
    PublicOnly,
}

/// One entry of an allowlist: `api.example.com`, `*.example.com`, `10.1.2.3` or `10.0.0.0/8`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct HostPattern(Pattern);

#[derive(Clone, Debug)]
enum Pattern {
    Name(String),
    /// Holds the leading dot.
    Subdomains(String),
    Range(IpNet),
}

impl HostPattern {
    pub(crate) fn matches_name(&self, host: &str) -> bool {
        let is_name = host.parse::<IpAddr>().is_err();
        match &self.0 {
            Pattern::Name(name) => canonical_name(host) == *name,
            Pattern::Subdomains(suffix) => is_name && canonical_name(host).ends_with(suffix),
            Pattern::Range(_) => false,
        }
    }

    pub(crate) fn contains(&self, address: IpAddr) -> bool {
        matches!(&self.0, Pattern::Range(range) if range.contains(&address))
    }
}

impl FromStr for HostPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let literal = unbracketed(text).parse().map(|ip: IpAddr| ip.to_canonical().into());
        if let Ok(range) = literal.or_else(|_| text.parse()) {
            return Ok(Self(Pattern::Range(range)));
        }
        let name = canonical_name(text);
        let is_label = |label: &str| {
            !label.is_empty()
                && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        match name.strip_prefix("*.") {
            Some(parent) if parent.split('.').all(is_label) => {
                Ok(Self(Pattern::Subdomains(format!(".{parent}"))))
            }
            None if name.split('.').all(is_label) => Ok(Self(Pattern::Name(name))),
            _ => Err(invalid_config(format!(
                "`{text}` is not a host name, `*.DOMAIN`, an address or a range; \
                 leave out any scheme, port or path"
            ))),
        }
    }
}

impl TryFrom<String> for HostPattern {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

/// The answer of a [`Resolver`].
pub type Resolving<'a> = Pin<Box<dyn Future<Output = io::Result<Vec<IpAddr>>> + Send + 'a>>;

/// Turns host names into addresses. The default is the system's.
pub trait Resolver: Send + Sync {
    /// Looks `host` up. The client checks the answer and dials nothing else.
    fn resolve<'a>(&'a self, host: &'a str) -> Resolving<'a>;
}

pub(crate) struct SystemResolver;

impl Resolver for SystemResolver {
    fn resolve<'a>(&'a self, host: &'a str) -> Resolving<'a> {
        Box::pin(async move {
            Ok(tokio::net::lookup_host((host, 0)).await?.map(|found| found.ip()).collect())
        })
    }
}

/// Whether a URL's host is this machine, judging by its spelling alone.
pub(crate) fn is_loopback_host(host: &str) -> bool {
    match unbracketed(host).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => canonical_name(host).rsplit('.').next() == Some("localhost"),
    }
}

pub(crate) fn unbracketed(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}

fn canonical_name(host: &str) -> String {
    host.trim_end_matches('.').to_ascii_lowercase()
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

/// Follows IANA's special-purpose address registry.
fn is_public_v4(address: Ipv4Addr) -> bool {
    let reserved = matches!(
        address.octets(),
        [0, ..] // "this network", with the unspecified address
            | [100, 64..=127, ..] // carrier-grade NAT
            | [192, 0, 0, _] // protocol assignments
            | [198, 18..=19, ..] // benchmarking
            | [224..=255, ..] // multicast, future use and broadcast
    );
    let local = address.is_loopback() || address.is_private() || address.is_link_local();
    !(reserved || local || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 reach the IPv4 address that they embed.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4((u32::from(high) << 16 | u32::from(low)).into())
        }
        // Protocol assignments such as Teredo, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => false,
        [first, ..] => (0x2000..=0x3fff).contains(&first),
    }
}
