//! The key `gateway.scripts`, which is `true`, `false` or the settings.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use sr_toolbox::ScriptSettings;

pub(crate) fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ScriptSettings>, D::Error> {
    from.deserialize_any(FlagOrSettings)
}

pub(crate) fn switched(enabled: bool) -> ScriptSettings {
    let mut settings = ScriptSettings::default();
    settings.enabled = enabled;
    settings
}

/// Unlike an untagged enum, it lets an error name the key at fault.
struct FlagOrSettings;

impl<'de> Visitor<'de> for FlagOrSettings {
    type Value = Option<ScriptSettings>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("true, false or settings such as `max_seconds`")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_bool<E: Error>(self, enabled: bool) -> Result<Self::Value, E> {
        Ok(Some(switched(enabled)))
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Self::Value, M::Error> {
        ScriptSettings::deserialize(MapAccessDeserializer::new(map)).map(Some)
    }
}
