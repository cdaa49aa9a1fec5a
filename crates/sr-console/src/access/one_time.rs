//! The link that opens one person's console.

use std::sync::atomic::{AtomicBool, Ordering};

use sr_model::Result;
use sr_runtime::Principal;

use super::{is_same_secret, random_token};
use crate::ROOT;

pub(crate) struct OneTimeLink {
    subject: String,
    code: String,
    is_used: AtomicBool,
}

impl OneTimeLink {
    /// The link, and its path.
    pub(crate) fn new(subject: &str) -> Result<(Self, String)> {
        let code = random_token()?;
        let path = format!("{ROOT}/open?code={code}");
        Ok((Self { subject: subject.to_owned(), code, is_used: AtomicBool::new(false) }, path))
    }

    /// The person, for the first request that has the right code.
    pub(crate) fn redeem(&self, code: &str) -> Option<Principal> {
        let is_first =
            is_same_secret(code, &self.code) && !self.is_used.swap(true, Ordering::SeqCst);
        is_first.then(|| Principal::new(&self.subject))
    }
}
