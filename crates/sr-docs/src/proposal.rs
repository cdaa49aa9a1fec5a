//! A draft that has been held against its page.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_ports::models::ChatModel;

use crate::ground::{Grounded, ground};
use crate::{Approval, DraftEndpoint, Page, Rejection, openapi, prompt};

/// The version of the saved form, which a file states as `proposal`.
const VERSION: u64 = 1;

/// What a model made of a page, less what the page does not bear out. It cannot be called.
#[derive(Clone, Debug)]
pub struct Proposal {
    page: Page,
    draft: Value,
    grounded: Grounded,
}

/// It holds no verdict: each is reached again from the text and the draft.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    proposal: u64,
    page: String,
    draft: Value,
    text: Vec<String>,
}

impl Proposal {
    /// Has `model` read the page, in one request, and grounds its answer.
    ///
    /// # Errors
    /// Those of the model and of [`Proposal::ground`].
    pub async fn draft(page: Page, model: &dyn ChatModel) -> Result<Self> {
        let draft = model.complete(&prompt::request(&page)).await;
        Self::ground(page, draft.map_err(|error| error.with_outcome(Outcome::NotSent))?)
    }

    /// Holds a draft against its page.
    ///
    /// # Errors
    /// `invalid_response` if it has no `endpoints` list, and `limit_exceeded` past 5,000 items.
    pub fn ground(page: Page, draft: Value) -> Result<Self> {
        Ok(Self { grounded: ground(&page, &draft)?, page, draft })
    }

    /// Reads what [`Proposal::to_json`] wrote, and grounds it again.
    ///
    /// # Errors
    /// `invalid_document` for anything else, and those of [`Proposal::ground`].
    pub fn from_json(saved: &Value) -> Result<Self> {
        let invalid = |message| Error::new(ErrorCode::InvalidDocument, message);
        if saved.get("proposal").is_none_or(|version| *version != VERSION) {
            return Err(invalid(format!("not a proposal of version {VERSION}")));
        }
        let saved = Saved::deserialize(saved).map_err(|cause| invalid(cause.to_string()))?;
        Self::ground(Page::from_text(&saved.page, &saved.text.join("\n"))?, saved.draft)
    }

    /// The page's text and the model's draft, to keep until somebody has reviewed them.
    pub fn to_json(&self) -> Value {
        serde_json::json!(Saved {
            proposal: VERSION,
            page: self.page.name().to_owned(),
            draft: self.draft.clone(),
            text: self.page.text().lines().map(String::from).collect(),
        })
    }

    /// The page that it was drafted from.
    pub fn page(&self) -> &Page {
        &self.page
    }

    /// The endpoints that were kept.
    pub fn endpoints(&self) -> &[DraftEndpoint] {
        &self.grounded.endpoints
    }

    /// The items that were not.
    pub fn rejected(&self) -> &[Rejection] {
        &self.grounded.rejected
    }

    /// How much of the draft the page bears out.
    pub fn grounding(&self) -> Grounding {
        self.grounded.grounding
    }

    /// The OpenAPI 3.1 document of the approved endpoints. Policy still decides each call.
    ///
    /// # Errors
    /// `invalid_document` if too little is grounded or no endpoint is left, and
    /// `approval_required` if an endpoint writes and `approval` does not say what becomes of those.
    pub fn approve(&self, approval: &Approval) -> Result<Value> {
        self.grounding().check()?;
        let endpoints = approval.select(self.endpoints())?;
        Ok(openapi::document(&self.page, approval.base_url(), &endpoints))
    }
}

/// How many of a draft's endpoints, parameters and fields the page bears out.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Grounding {
    /// The items that were kept.
    pub grounded: usize,
    /// Those, and the ones that the page does not bear out.
    pub items: usize,
}

impl Grounding {
    /// A model that invented more than a fifth has probably misread the rest too.
    const BAR_PERCENT: usize = 80;

    /// Whether there is an item, and at least 80% of them are grounded.
    pub fn is_enough(self) -> bool {
        self.items > 0 && self.grounded * 100 >= self.items * Self::BAR_PERCENT
    }

    pub(crate) fn count(&mut self, grounded: usize, items: usize) {
        self.grounded += grounded;
        self.items += items;
    }

    fn check(self) -> Result<()> {
        let message = format!("{self}, and approval needs {}%", Self::BAR_PERCENT);
        let error = Error::new(ErrorCode::InvalidDocument, message)
            .with_help("draft it again with a stronger model, or from a shorter page");
        self.is_enough().then_some(()).ok_or(error)
    }
}

impl fmt::Display for Grounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = self.grounded * 100 / self.items.max(1);
        write!(f, "{} of {} items are grounded ({percent}%)", self.grounded, self.items)
    }
}
