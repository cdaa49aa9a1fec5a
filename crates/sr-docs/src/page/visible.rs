//! Lays out the text of the elements that are shown.

use std::collections::HashSet;

use scraper::{ElementRef, Html, Node, node::Element};
use sr_model::Result;

use super::markup::{self, Deadline};
use super::style;

/// Elements whose content is code, a fallback, or not part of the page's body.
const UNSHOWN: &str = "audio canvas datalist desc head iframe metadata noembed noframes noscript \
    object rp script style template title video";
/// Elements that stand on lines of their own.
const BLOCKS: &str = "address article aside blockquote br caption dd details div dl dt fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section \
    summary table tr ul";

pub(super) fn text(html: &str) -> Result<String> {
    let deadline = Deadline::start();
    let document = markup::parse(html, deadline)?;
    let mut styled_away = HashSet::new();
    for selector in sheets(&document).flat_map(|sheet| style::hiding_selectors(&sheet)) {
        for element in document.root_element().descendent_elements() {
            styled_away.extend(selector.matches(&element).then(|| element.id()));
            deadline.check()?;
        }
    }

    let mut text = String::new();
    let is_shown = |e: ElementRef| !is_hidden(e.value()) && !styled_away.contains(&e.id());
    lay_out(document.root_element(), &is_shown, &mut text);
    Ok(text)
}

fn lay_out(root: ElementRef, is_shown: &impl Fn(ElementRef) -> bool, text: &mut String) {
    enum Step<N> {
        /// A node, and whether its line breaks are kept.
        Enter(N, bool),
        Separate(&'static str),
    }
    let mut pending = vec![Step::Enter(*root, false)];
    while let Some(step) = pending.pop() {
        match step {
            Step::Separate(separator) => *text += separator,
            Step::Enter(node, keeps_lines) => match (node.value(), ElementRef::wrap(node)) {
                (Node::Text(words), _) if keeps_lines => *text += words,
                (Node::Text(words), _) => *text += &words.replace('\n', " "),
                (_, Some(element)) if is_shown(element) => {
                    let separator = separator(element.value());
                    let keeps_lines = keeps_lines || element.value().name() == "pre";
                    pending.push(Step::Separate(separator));
                    pending.extend(node.children().rev().map(|n| Step::Enter(n, keeps_lines)));
                    pending.push(Step::Separate(separator));
                }
                _ => {}
            },
        }
    }
}

fn sheets(document: &Html) -> impl Iterator<Item = String> {
    let styles = document.root_element().descendent_elements();
    let for_screens =
        styles.filter(|e| e.value().name() == "style" && e.attr("media") != Some("print"));
    for_screens.map(|style| style.text().collect())
}

fn is_hidden(element: &Element) -> bool {
    is_among(element, UNSHOWN)
        || element.attr("hidden").is_some()
        || element.attr("aria-hidden").is_some_and(|value| value.eq_ignore_ascii_case("true"))
        || element.attr("style").is_some_and(style::hides)
        || (element.name() == "dialog" && element.attr("open").is_none())
}

fn separator(element: &Element) -> &'static str {
    match element.name() {
        "td" | "th" | "button" | "label" => " ",
        _ if is_among(element, BLOCKS) => "\n",
        _ => "",
    }
}

fn is_among(element: &Element, names: &str) -> bool {
    names.split(' ').any(|name| name == element.name())
}
