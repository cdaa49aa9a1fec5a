//! What a person decides about a proposal.

use sr_model::{Error, ErrorCode, Result, Url};

use crate::DraftEndpoint;

/// The approval of a [`Proposal`](crate::Proposal). It deliberately cannot be deserialised.
#[derive(Clone, Debug)]
#[must_use]
pub struct Approval {
    base_url: Url,
    /// Whether endpoints that write are kept, once somebody has said.
    keeps_writes: Option<bool>,
}

impl Approval {
    /// Approves a proposal that only reads, for calls to `base_url`.
    pub fn new(base_url: Url) -> Self {
        Self { base_url, keeps_writes: None }
    }

    /// Also consents to the endpoints that write.
    pub fn with_writes(self) -> Self {
        Self { keeps_writes: Some(true), ..self }
    }

    /// Leaves out the endpoints that write.
    pub fn without_writes(self) -> Self {
        Self { keeps_writes: Some(false), ..self }
    }

    pub(crate) fn base_url(&self) -> &Url {
        &self.base_url
    }

    pub(crate) fn select<'a>(&self, all: &'a [DraftEndpoint]) -> Result<Vec<&'a DraftEndpoint>> {
        let (writes, reads): (Vec<_>, Vec<_>) = all.iter().partition(|endpoint| endpoint.writes());
        match self.keeps_writes {
            Some(true) => Ok(all.iter().collect()),
            None if !writes.is_empty() => {
                let writes: Vec<_> = writes.iter().map(ToString::to_string).collect();
                let message = format!("writes need consent of their own: {}", writes.join(", "));
                Err(Error::new(ErrorCode::ApprovalRequired, message)
                    .with_help("approve it `--with-writes` or `--without-writes`"))
            }
            _ if reads.is_empty() => {
                Err(Error::new(ErrorCode::InvalidDocument, "every proposed endpoint writes"))
            }
            _ => Ok(reads),
        }
    }
}
