//! A value that must not be printed, logged or stored.

use std::fmt;

use secrecy::{ExposeSecret, SecretString};
use serde::de::{self, Deserialize, Deserializer, Visitor};
use sr_model::Url;

/// A credential. Its memory is wiped on drop, and it deliberately lacks `Display` and `Serialize`.
///
/// ```compile_fail,E0277
/// println!("{}", sr_transport::Secret::from("token"));
/// ```
#[derive(Clone, Default)]
pub struct Secret(SecretString);

impl Secret {
    /// The value itself, for the one place where it goes on the wire.
    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    /// The values in a URL's query, any of which may be a credential.
    pub fn in_query(url: &Url) -> impl Iterator<Item = Self> {
        let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
        pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value).into())
    }
}

impl From<String> for Secret {
    fn from(value: String) -> Self {
        Self(value.into())
    }
}

impl From<&str> for Secret {
    fn from(value: &str) -> Self {
        Self(value.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Scalar)
    }
}

/// Takes the scalars that YAML types by itself (`X-Version: 2`), so that no error quotes them.
struct Scalar;

impl Visitor<'_> for Scalar {
    type Value = Secret;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Secret, E> {
        Ok(value.into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Secret, E> {
        Ok(value.to_string().into())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Secret, E> {
        Ok(value.to_string().into())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Secret, E> {
        Ok(value.to_string().into())
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<Secret, E> {
        Err(E::custom("put this value in quotes: read as a number, it may have lost digits"))
    }
}
