//! What stands for the exporter in a build without the `export` feature.

use std::convert::Infallible;

use sr_model::{Error, ErrorCode, Result};
use sr_ports::events::{Event, EventSink};

use crate::OtelSettings;

/// An exporter, which this build cannot start.
#[derive(Clone, Debug)]
pub struct Exporter(Infallible);

impl Exporter {
    /// Always refuses.
    pub fn start(_: &OtelSettings) -> Result<Self> {
        Err(Error::new(ErrorCode::InvalidConfig, "this build cannot export spans")
            .with_help("build with the `otlp` feature"))
    }

    /// Refuses `settings`, and reads no variable.
    pub fn with_variables(
        settings: Option<&OtelSettings>,
        _: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        settings.map(Self::start).transpose()
    }

    /// Cannot be called, since there is no exporter.
    pub async fn flush(&self) -> Result<()> {
        match self.0 {}
    }
}

impl EventSink for Exporter {
    fn emit(&self, _: &Event) {
        match self.0 {}
    }
}
