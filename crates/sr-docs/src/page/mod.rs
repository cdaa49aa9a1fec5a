//! The text that a reader of a documentation page sees.

mod fetch;
mod markup;
mod style;
mod visible;

use std::sync::LazyLock;

use regex::Regex;
use sr_model::{Error, ErrorCode, Result};

use crate::pattern;

/// About 50,000 tokens. A page is never cut: a model must not be shown half of an endpoint.
const MAX_TEXT_BYTES: usize = 200_000;

/// Characters that draw nothing or only an icon, and so can carry text past a reader to a model.
static INVISIBLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\p{Cc}\p{Co}\p{Default_Ignorable_Code_Point}--\s]"));

/// The visible text of a documentation page.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Page {
    name: String,
    text: String,
}

impl Page {
    /// The text of an HTML page, without scripts, styles and what its markup hides.
    /// `name` says where the page came from, and holds no secret.
    ///
    /// # Errors
    /// Those of [`Page::from_text`], and `limit_exceeded` for markup that is costly to parse.
    pub fn from_html(name: &str, html: &str) -> Result<Self> {
        let text = visible::text(html).map_err(|error| error.context(name))?;
        Self::from_text(name, &text)
    }

    /// A page of plain text or Markdown.
    ///
    /// # Errors
    /// `invalid_document` if it has no text, and `limit_exceeded` if that is over 200,000 bytes.
    pub fn from_text(name: &str, text: &str) -> Result<Self> {
        let text = INVISIBLE.replace_all(text, "");
        let lines = text.lines().map(one_line).filter(|line| !line.is_empty());
        let text = lines.collect::<Vec<_>>().join("\n");
        if text.is_empty() {
            return Err(Error::new(ErrorCode::InvalidDocument, format!("{name} shows no text"))
                .with_help(
                    "scripts are not run; save the page from a browser, and name the file",
                ));
        }
        if text.len() > MAX_TEXT_BYTES {
            return Err(too_large(format!("has over {MAX_TEXT_BYTES} bytes of text")).context(name));
        }
        Ok(Self { name: name.to_owned(), text })
    }

    /// Where it came from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// All that a model is shown of it.
    pub fn text(&self) -> &str {
        &self.text
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn too_large(fault: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::LimitExceeded, format!("the page {fault}"))
        .with_help("save the part that you need to a file, and name that")
}
