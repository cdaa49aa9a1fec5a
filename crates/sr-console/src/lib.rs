//! The web console of a SchemaRouter gateway: approvals, connections, activity and sources.
//!
//! This crate promises that
//!
//! - only a sign-in in a browser opens it, and never an API key or a token that is meant for MCP;
//! - a call is approved only by somebody whom the settings name, and by its own caller only if
//!   they say so;
//! - nothing changes without a form that this console gave to this session;
//! - foreign text stays text, and nothing in a request that somebody approves is invisible.
//!
//! It knows no configuration file, and no store but through its port.
//!
//! ```
//! use sr_console::{Backend, Console};
//! use sr_gateway::{Gateway, GatewaySettings};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (console, path) = Console::for_one_person("operator", Backend::default())?;
//! let mut settings = GatewaySettings::default();
//! settings.mounts.push(console.mount());
//!
//! let gateway = Gateway::builder(sr_runtime::Router::builder().build()?).settings(settings);
//! let server = gateway.build()?.bind("127.0.0.1:0".parse()?).await?;
//! println!("open http://{}{path}", server.address());
//! # let stopped = async {};
//! server.serve(stopped).await;
//! # Ok(())
//! # }
//! ```

mod access;
mod console;
mod layout;
mod names;
mod pages;
mod routes;
mod settings;
mod web;
mod webhook;

pub use access::links::ConnectLinks;
pub use console::{Backend, Console};
pub use settings::{ApproverSettings, ConsoleSettings, People, SignInSettings};
use sr_model::{Error, ErrorCode, Result, Url};
pub use webhook::WebhookSettings;

/// Every page is below this path.
const ROOT: &str = "/console";

fn invalid_config(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}

/// Refuses a URL whose traffic others could read.
fn require_private(key: &str, url: &Url) -> Result<()> {
    match url.origin().is_secure() || url.origin().is_loopback() {
        true => Ok(()),
        false => Err(invalid_config(format!("`{key}` must be HTTPS, or on loopback"))),
    }
}

fn now_seconds() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
