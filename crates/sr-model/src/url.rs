//! HTTP URLs that are safe to dial and to print.

use std::{fmt, net::IpAddr, str::FromStr};

use fluent_uri::{Uri, UriRef, component::Host};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::{Deserialize, Deserializer, de};

use crate::{Error, ErrorCode, Result};

/// Characters that people type in URLs although RFC 3986 wants them encoded.
const TYPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}').add(b'|');
const TYPED_IN_QUERY: &AsciiSet = &TYPED.add(b'[').add(b']').add(b'^');

/// An absolute `http` or `https` URL with no userinfo, fragment or dot segment.
///
/// A query may hold credentials, so `Display` and `Debug` hide its values.
#[derive(Clone, Eq, Hash, PartialEq)]
pub struct Url {
    uri: Uri<String>,
    origin: Origin,
}

impl Url {
    /// Parses an absolute URL. Errors never quote it.
    pub fn parse(text: &str) -> Result<Self> {
        Self::checked(&Uri::parse(tidy(text)).map_err(|_| refused("it is not an absolute URL"))?)
    }

    /// Resolves a reference against this URL, as a browser resolves a link.
    pub fn join(&self, reference: &str) -> Result<Self> {
        let reference = UriRef::parse(tidy(reference)).map_err(|_| refused("it is malformed"))?;
        Self::checked(
            &reference.resolve_against(&self.uri).map_err(|_| refused("it is malformed"))?,
        )
    }

    fn checked(uri: &Uri<String>) -> Result<Self> {
        let origin = Origin::of(uri)?;
        Ok(Self { uri: uri.normalize(), origin })
    }

    /// The whole URL, query values included. Never log it.
    pub fn as_str(&self) -> &str {
        self.uri.as_str()
    }

    /// Scheme, host and port.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The percent-encoded path, which starts with `/`.
    pub fn path(&self) -> &str {
        Some(self.uri.path().as_str()).filter(|path| !path.is_empty()).unwrap_or("/")
    }

    /// The percent-encoded query, without its `?`.
    pub fn query(&self) -> Option<&str> {
        self.uri.query().map(|query| query.as_str())
    }
}

fn tidy(text: &str) -> String {
    let text = text.trim();
    let text = text.split_once('#').map_or(text, |(url, _)| url);
    let (head, query) = text.split_at(text.find('?').unwrap_or(text.len()));
    utf8_percent_encode(head, TYPED).chain(utf8_percent_encode(query, TYPED_IN_QUERY)).collect()
}

fn refused(reason: &str) -> Error {
    Error::new(ErrorCode::NetworkDenied, format!("the URL is refused: {reason}"))
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin, self.path())?;
        for (index, pair) in self.query().into_iter().flat_map(|q| q.split('&')).enumerate() {
            let name = pair.split_inclusive('=').next().filter(|name| name.ends_with('='));
            write!(f, "{}{}***", if index == 0 { '?' } else { '&' }, name.unwrap_or_default())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Url({self})")
    }
}

impl FromStr for Url {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

impl<'de> Deserialize<'de> for Url {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

/// Scheme, host and port: the unit in which destinations are approved.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Origin {
    secure: bool,
    host: String,
    ip: Option<IpAddr>,
    port: u16,
}

impl Origin {
    fn of(uri: &Uri<String>) -> Result<Self> {
        let secure = match uri.scheme().as_str().to_ascii_lowercase().as_str() {
            "https" => true,
            "http" => false,
            _ => return Err(refused("its scheme is neither http nor https")),
        };
        let authority = uri.authority().ok_or_else(|| refused("it has no host"))?;
        if authority.has_userinfo() {
            return Err(refused("it holds a user name or password")
                .with_help("give credentials with `auth` or `trusted_headers`"));
        }
        let (host, ip) = match authority.host_parsed() {
            Host::Ipv4(ip) => (ip.to_string(), Some(ip.into())),
            Host::Ipv6(ip) => (format!("[{ip}]"), Some(ip.into())),
            Host::RegName(name) if is_host_name(name.as_str()) => {
                (name.as_str().to_ascii_lowercase(), None)
            }
            _ => return Err(refused("its host is neither an ASCII name nor an IP address")),
        };
        let port = match authority.port_to_u16() {
            Ok(Some(0)) | Err(_) => return Err(refused("its port is not between 1 and 65535")),
            Ok(port) => port.unwrap_or(default_port(secure)),
        };
        Ok(Self { secure, host, ip, port })
    }

    /// Whether the scheme is `https`.
    pub fn is_secure(&self) -> bool {
        self.secure
    }

    /// The lower-case host; an IPv6 address keeps its brackets.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The address, when the host is an IP literal.
    pub fn ip(&self) -> Option<IpAddr> {
        self.ip
    }

    /// The port, explicit or implied by the scheme.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Whether the host is `localhost` or a loopback literal. Names are not resolved.
    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.ip.is_some_and(|ip| ip.to_canonical().is_loopback())
    }
}

fn is_host_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._".contains(&b))
}

fn default_port(secure: bool) -> u16 {
    if secure { 443 } else { 80 }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.secure { "https" } else { "http" }, self.host)?;
        if self.port != default_port(self.secure) {
            write!(f, ":{}", self.port)?;
        }
        Ok(())
    }
}
