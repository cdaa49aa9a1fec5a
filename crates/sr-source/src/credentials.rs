//! A source's credentials: whose they are, what is masked, and which parameters they reserve.

mod keyring;
mod personal;
pub(crate) mod reserved;
pub(crate) mod secrets;

pub(crate) use keyring::Keyring;
pub use keyring::PrincipalCredentials;
