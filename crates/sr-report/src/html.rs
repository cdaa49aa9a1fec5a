//! HTML in which only literals are markup.

use std::fmt::Display;

#[derive(Default)]
pub(crate) struct Html(String);

impl Html {
    pub(crate) fn markup(&mut self, markup: &'static str) -> &mut Self {
        self.0.push_str(markup);
        self
    }

    /// Text that is safe between tags and inside a quoted attribute.
    pub(crate) fn text(&mut self, text: impl Display) -> &mut Self {
        html_escape::encode_quoted_attribute_to_string(text.to_string(), &mut self.0);
        self
    }

    pub(crate) fn element(&mut self, tag: &'static str, text: impl Display) -> &mut Self {
        self.markup("<").markup(tag).markup(">").text(text).markup("</").markup(tag).markup(">")
    }

    /// A cell with a word that the style sheet colours.
    pub(crate) fn badge(&mut self, word: impl Display) -> &mut Self {
        self.markup("<td><span class=\"badge ")
            .text(&word)
            .markup("\">")
            .text(&word)
            .markup("</span></td>")
    }

    pub(crate) fn table(&mut self, headings: &[&'static str], rows: impl FnOnce(&mut Self)) {
        self.markup("<table><thead><tr>");
        for heading in headings {
            self.element("th", heading);
        }
        rows(self.markup("</tr></thead><tbody>\n"));
        self.markup("</tbody></table>\n");
    }

    pub(crate) fn append(&mut self, other: &Self) -> &mut Self {
        self.0.push_str(&other.0);
        self
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}
