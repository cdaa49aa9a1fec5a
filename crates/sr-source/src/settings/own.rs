//! The settings that only a source's protocol knows.

use serde::de::DeserializeOwned;
use sr_model::Result;

use crate::Context;
use crate::settings::invalid_config;

impl Context {
    /// The settings under its protocol's [own keys](crate::Protocol::own_keys).
    ///
    /// # Errors
    /// `invalid_config` when they do not fit `T`. It quotes no value.
    pub fn own_settings<T: DeserializeOwned>(&self) -> Result<T> {
        serde_path_to_error::deserialize(&self.settings().own).map_err(|error| {
            let cause = error.inner().to_string();
            invalid_config(match cause.rsplit_once(", expected ") {
                Some((_, expected)) => format!("`{}`: expected {expected}", error.path()),
                None => cause,
            })
        })
    }
}
