//! Exports runs as OpenTelemetry spans over OTLP/HTTP. It knows no router.
//!
//! A span holds structure only. Payloads, run metadata, principals, a rule's reason and error
//! messages are never read, whatever the router puts into its events.
//!
//! ```
//! use sr_otel::{Exporter, OtelSettings};
//! use sr_ports::events::{Event, EventKind, EventSink};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let collector = sr_demo::Mock::serving(|_| sr_demo::Reply::status(200))?;
//! let exporter = Exporter::start(&OtelSettings::new(collector.url("/").parse()?))?;
//! let run = "4bf92f3577b34da6a3ce929d0e0e4736";
//! exporter.emit(&Event::new(run, 2, EventKind::RunFinished { duration_ms: 4.0 }));
//! exporter.flush().await?;
//! assert_eq!(collector.requests_to("POST /v1/traces").len(), 1);
//! # Ok(())
//! # }
//! ```

#[cfg(not(feature = "export"))]
mod absent;
#[cfg(feature = "export")]
mod collector;
#[cfg(feature = "export")]
mod environment;
#[cfg(feature = "export")]
mod exporter;
#[cfg(feature = "export")]
mod options;
#[cfg(feature = "export")]
mod sampler;
mod settings;
#[cfg(feature = "export")]
mod span;

#[cfg(not(feature = "export"))]
pub use absent::Exporter;
#[cfg(feature = "export")]
pub use exporter::Exporter;
pub use settings::OtelSettings;
