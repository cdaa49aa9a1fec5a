//! One self-contained HTML page of a router: catalogue, verdicts, findings, drift and runs.
//!
//! It knows no protocol and no file. Its templates escape every value, so foreign text
//! stays text; the page's content security policy would stop it from running or loading anything
//! even if it did not.
//!
//! ```
//! let router = sr_runtime::Router::builder().build()?;
//! let page = sr_report::Report::new(&router).to_html()?;
//! assert!(page.contains("No runs are recorded."));
//! # Ok::<(), sr_runtime::Error>(())
//! ```

mod catalogue;
pub mod html;
mod problems;
mod report;
mod timeline;

pub use report::Report;
pub use timeline::{summary, time};
