//! The hosts that bypass a proxy, in the forms that people write in `NO_PROXY`.

use std::net::IpAddr;

use http::Uri;
use http::uri::Scheme;

use crate::address::{HostPattern, unbracketed};

/// One entry of a `no_proxy` list.
pub(crate) struct Exemption {
    /// `None` stands for every host.
    hosts: Option<Vec<HostPattern>>,
    port: Option<u16>,
}

impl Exemption {
    /// The entries of a list, each with its text if it cannot be read.
    pub(crate) fn list(text: &str) -> impl Iterator<Item = Result<Self, &str>> {
        let entries = text.split([',', ' ', '\t', '\n']).filter(|entry| !entry.is_empty());
        entries.map(|entry| Self::parse(entry).ok_or(entry))
    }

    fn parse(entry: &str) -> Option<Self> {
        let (host, port) = match entry.rsplit_once(':') {
            // An IPv6 address has a port only behind brackets.
            Some((host, port)) if host.ends_with(']') || !host.contains(':') => {
                (host, Some(port.parse().ok()?))
            }
            _ => (entry, None),
        };
        if host == "*" {
            return Some(Self { hosts: None, port });
        }
        let host = octets_as_range(host).unwrap_or_else(|| host.trim_start_matches('.').to_owned());
        // A plain domain covers its subdomains too.
        let subdomains = format!("*.{host}").parse().ok();
        let hosts = std::iter::once(host.parse().ok()?).chain(subdomains).collect();
        Some(Self { hosts: Some(hosts), port })
    }

    pub(crate) fn covers(&self, destination: &Uri) -> bool {
        let host = unbracketed(destination.host().unwrap_or_default());
        let address = host.parse().ok().map(|address: IpAddr| address.to_canonical());
        let matches = |pattern: &HostPattern| {
            pattern.matches_name(host) || address.is_some_and(|address| pattern.contains(address))
        };
        let implied = if destination.scheme() == Some(&Scheme::HTTP) { 80 } else { 443 };
        self.port.is_none_or(|port| port == destination.port_u16().unwrap_or(implied))
            && self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(matches))
    }

    pub(crate) fn covers_everything(&self) -> bool {
        self.hosts.is_none() && self.port.is_none()
    }
}

/// `10.1.*` and `10.1.*.*` as `10.1.0.0/16`.
fn octets_as_range(host: &str) -> Option<String> {
    let start = host.strip_suffix(".*")?.trim_end_matches(".*");
    let given = start.split('.').count();
    Some(format!("{start}{}/{}", ".0".repeat(4_usize.checked_sub(given)?), given * 8))
}
