//! OAuth for people: it obtains a person's token, keeps it fresh, and gives it to one source.
//!
//! This crate promises that
//!
//! - only a program's own call of [`Login::begin`] starts a login or chooses a token endpoint;
//! - a token goes to the destination that it was obtained for, and a refresh token to the endpoint
//!   that issued it;
//! - a token is refreshed once, however many calls and processes wait for it;
//! - a caller's token goes to the configured token endpoint, and nowhere else.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use sr_login::{Login, LoginSettings};
//! use sr_tokens::FileStore;
//!
//! # async fn log_in(mut source: sr_source::SourceSettings) -> sr_model::Result<()> {
//! let login = Login::new(LoginSettings::default(), &source, Arc::new(FileStore::for_user()))?;
//! let redirect = login.listen().await?;
//! let attempt = login.begin(&source.client()?).await?;
//! let flow = attempt.with_browser(redirect.url()).await?;
//! eprintln!("Open {}", flow.url());
//! redirect.finish(flow).await?;
//! login.attach(&mut source);
//! # Ok(())
//! # }
//! ```

mod attempt;
mod challenge;
mod code;
mod device;
mod endpoint;
mod exchange;
mod login;
mod loopback;
mod metadata;
mod openid;
mod pending;
mod recent;
mod record;
mod refresh;
mod registration;
mod resource;
mod revocation;
mod settings;
mod suggestion;

pub use attempt::{Attempt, LoggedIn};
pub use code::CodeFlow;
pub use device::DeviceFlow;
pub use exchange::ExchangeSettings;
pub use login::{LoggedOut, Login};
pub use loopback::Loopback;
pub use openid::OpenIdProvider;
pub use record::Status;
pub use refresh::finish_refreshes;
pub use settings::LoginSettings;
use sr_model::{Error, ErrorCode, text};
pub use suggestion::Suggestion;

fn invalid_config(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}

fn invalid_response(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidResponse, message)
}

/// A server's words, short and in quotes.
fn quoted(foreign: &str) -> String {
    format!("{:?}", text::shorten(foreign, 300))
}
