//! Everything that leaves a SchemaRouter process: HTTP requests and child [`process`]es.
//!
//! This crate knows no schema and no policy. It promises that
//!
//! - a [`Secret`] cannot be printed or serialised, and is masked where an upstream echoes it;
//! - [`Credentials`] go to their request's origin and nowhere else;
//! - only addresses that the [`AddressPolicy`] has seen are dialled;
//! - every reply has a size bound, before and after decompression, and a deadline;
//! - a request that may have arrived is never repeated, unless it is marked as a read, and every
//!   error says whether it may have arrived.
//!
//! ```
//! use sr_transport::{Auth, Client, Credentials, Request, TrustedHeaders};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = sr_demo::Mock::serving(|_| sr_demo::Reply::text("you sent s3cret-token"))?;
//! let credentials = Credentials::new(&TrustedHeaders::default(), &Auth::bearer("s3cret-token"))?;
//!
//! let request = Request::get(&server.url("/echo").parse()?).credentials(&credentials);
//! let reply = Client::builder().build()?.send(request).await?.success()?;
//! assert_eq!(reply.body(), "you sent REDACTED");
//! # Ok(())
//! # }
//! ```

mod address;
mod auth;
mod bearer;
mod body;
mod client;
mod connect;
mod credentials;
mod decode;
mod excerpt;
mod failure;
mod headers;
mod mask;
mod no_proxy;
mod oauth;
mod pool;
pub mod process;
mod proxy;
mod redirect;
mod request;
mod response;
mod secret;
mod spelling;
mod streaming;
mod tls;
mod verifier;

pub use address::{AddressPolicy, HostPattern, Network, Resolver, Resolving};
pub use auth::{Auth, KeyPlace, OAuth};
pub use bearer::{Obtaining, Token, TokenRequest, TokenSource};
pub use client::{Client, ClientBuilder};
pub use credentials::Credentials;
pub use excerpt::{excerpt, json_excerpt};
pub use headers::{SchemaHeaders, TrustedHeaders};
pub use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
pub use mask::{MASK, Masker};
pub use oauth::ClientTokens;
pub use proxy::ProxySettings;
pub use redirect::Redirects;
pub use request::{DEFAULT_TIMEOUT, Request};
pub use response::Response;
pub use secret::Secret;
pub use sr_model::wire::canonical_header;
pub use streaming::Streaming;
pub use tls::TlsSettings;
