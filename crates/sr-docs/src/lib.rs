//! Proposals for contracts, drafted by a model from human-readable documentation.
//!
//! The page and the model are both untrusted. This crate promises that
//!
//! - a model reads only the text of a [`Page`] that its markup shows to readers;
//! - an endpoint, parameter or field survives only if its quotation is in that text and mentions it;
//! - all prose in the result is the page's own, and no credential is a parameter;
//! - a [`Proposal`] cannot run. It becomes an OpenAPI document only through an [`Approval`], which
//!   alone says where calls go and whether they may write.
//!
//! It knows no router and no other adapter.
//!
//! ```
//! use serde_json::json;
//! use sr_docs::{Approval, Page, Proposal};
//!
//! let page = Page::from_html("shop manual", "<h2><b>GET</b> /orders/:id</h2>")?;
//! // `Proposal::draft` asks a model for this.
//! let draft = json!({"endpoints": [
//!     {"method": "GET", "path": "/orders/{id}", "quote": "GET /orders/:id"},
//! ]});
//! let proposal = Proposal::ground(page, draft)?;
//!
//! let openapi = proposal.approve(&Approval::new("https://shop.example/v1".parse()?))?;
//! assert_eq!(openapi["paths"]["/orders/{id}"]["get"]["operationId"], "get_orders_id");
//! # Ok::<(), sr_model::Error>(())
//! ```

mod approval;
mod ground;
mod item;
mod openapi;
mod page;
mod prompt;
mod proposal;

pub use approval::Approval;
pub use item::{DraftEndpoint, DraftField, DraftParameter, Place, Reason, Rejection};
pub use page::Page;
pub use proposal::{Grounding, Proposal};

/// Compiles a pattern that is written in this crate.
#[expect(clippy::unwrap_used, reason = "the patterns are constants")]
fn pattern(constant: &'static str) -> regex::Regex {
    regex::Regex::new(constant).unwrap()
}
