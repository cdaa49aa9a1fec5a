//! Decides whether a call may run, and is the only maker of the proof that it may.
//!
//! A validated call passes [`Rule`]s, an [`Approver`] and a [`Budget`], in that order. Each step
//! consumes the proof of the one before, and the last yields an [`Authorized`]:
//!
//! ```text
//! ValidCall ─judge→ Ruling ─permit→ Permit ─ask→ Approved ─charge→ Authorized
//! ```
//!
//! Refusal is the fallback: only read-only endpoints run without a rule, deny beats ask beats
//! allow, and a rule that cannot be evaluated denies. This crate does no I/O, knows no protocol,
//! and reads what a source says about itself, such as its tags, only where a rule asks for that.
//!
//! ```
//! use sr_model::{Effect, EndpointSpec, ToolDraft, ToolSpec};
//! use sr_policy::{Policy, Rule, Verdict};
//!
//! let mut draft = ToolDraft::new("shop", "custom");
//! draft.endpoints.push(EndpointSpec::new("addNote", Effect::Mutating));
//! draft.endpoints.push(EndpointSpec::new("deleteOrder", Effect::Destructive));
//! let shop = ToolSpec::new(draft)?;
//!
//! let rules = [Rule::allow("shop.*"), Rule::ask("*").effects([Effect::Destructive])];
//! let policy = Policy::new(rules)?;
//! let verdicts: Vec<_> =
//!     shop.endpoints().map(|endpoint| policy.route(&endpoint).best_case(None).verdict()).collect();
//! assert_eq!(verdicts, [Verdict::Allow, Verdict::Ask]);
//! # Ok::<(), sr_model::Error>(())
//! ```

mod access;
mod advice;
mod approval;
mod argument;
mod audience;
mod audit;
mod binding;
mod budget;
mod condition;
mod criteria;
mod decision;
mod globs;
mod ledger;
mod lint;
mod path;
mod pin;
mod policy;
mod principal;
mod proof;
mod reading;
mod route;
mod rule;
mod spelling;
mod table;
mod truth;
mod written;

pub use access::AccessRule;
pub use approval::{Approval, ApprovalMode, ApprovalRequest, Approver, AsyncApprover};
pub use audit::{Audit, AuditMode, AuditRecord, AuditSink, AuditStatus};
pub use binding::BindingDigests;
pub use budget::Budget;
pub use condition::Condition;
pub use decision::{Basis, Decision};
pub use globs::Globs;
pub use ledger::{Ledger, Usage};
pub use path::{PathIndex, Reached};
pub use pin::{Pin, caller_arguments};
pub use policy::{Policy, Reads};
pub use principal::Principal;
pub use proof::{Approved, Authorized, Permit, Ruling};
pub use route::RoutePolicy;
pub use rule::{Rule, Verdict};
