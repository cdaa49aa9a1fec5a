//! One parked call or batch, as an approver reads it.

use maud::{Markup, Render, html};
use serde::Deserialize;
use serde_json::Value;
use sr_model::{Effect, RequestPreview};
use sr_ports::stores::ParkedCall;
use sr_report::html::{badge, exact, moment};

use super::Context;
use crate::access::rights::{Standing, batch_of};
use crate::layout::{counted, sentence};
use crate::names::Names;

/// A larger call is read and answered on a page of its own. None is ever shown in part.
const MAX_BYTES_IN_LIST: usize = 16 << 10;
/// Indenting can multiply the size of deeply nested JSON, so more than this stays compact.
const MAX_INDENTED_BYTES: usize = 128 << 10;
const MAX_COMMENT_CHARS: usize = 1000;

pub(super) struct Card<'a> {
    pub(super) cx: &'a Context,
    pub(super) names: &'a Names,
    pub(super) call: &'a ParkedCall,
    pub(super) standing: Standing,
    pub(super) size: Size,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    InList,
    Whole,
}

impl Render for Card<'_> {
    fn render(&self) -> Markup {
        let Self { cx, names, call, standing, size } = *self;
        let is_shown = size == Size::Whole
            || serde_json::to_vec(call).is_ok_and(|json| json.len() <= MAX_BYTES_IN_LIST);
        let can_answer = is_shown && standing == Standing::Approver;
        html! {
            article.card id={ "call-" (call.id) } {
                header {
                    @if can_answer && size == Size::InList {
                        input.pick type="checkbox" form="several" name="id" value=(call.id)
                            aria-label={ "Select " (call.route) " " (call.id) };
                    }
                    h2 {
                        @match batch_of(call) {
                            Some(calls) => { "Batch of " (counted(calls.len(), "call")) }
                            None => code { (exact(&call.route)) },
                        }
                    }
                    @if let Some(effect) = self.effect() { (badge(effect)) }
                    small.end { "until " (moment(call.expires_at_ms)) " UTC" }
                }
                p {
                    "For " strong { (names.by_subject(call.subject.as_deref())) } ". "
                    @if let Some(reason) = &call.reason { span.quiet { (sentence(reason)) } }
                }
                @if is_shown { (self.requests()) }
                @match standing {
                    _ if !is_shown => p {
                        a href={ "/console/approvals/" (call.id) } { "It is too long for this list. Read all of it" }
                    },
                    Standing::Approver => form method="post" action="/console/approvals" {
                        input type="hidden" name="id" value=(call.id);
                        (answer_fields(cx, ""))
                    },
                    Standing::Caller => p.quiet { "You cannot approve your own call. It waits for somebody else." },
                    Standing::PerhapsCaller | Standing::Stranger => p.quiet {
                        "It has no caller, so it might be your own. That needs "
                        code { "gateway.auth" } " or " code { "console.approve_own" } "."
                    },
                }
            }
        }
    }
}

impl Card<'_> {
    fn effect(&self) -> Option<Effect> {
        let (source, name) = self.call.route.split_once('.')?;
        let tool = self.cx.visit.toolbox.router().tool(source).ok()?;
        Some(tool.endpoint(name)?.effect)
    }

    fn requests(&self) -> Markup {
        let Some(calls) = batch_of(self.call) else {
            return self.request(self.call.request.as_ref(), &self.call.arguments);
        };
        let member = |call: &'_ Value, name| call.get(name).cloned().unwrap_or_default();
        html! {
            ol {
                @for call in calls {
                    li {
                        code { (exact(member(call, "route").as_str().unwrap_or_default())) } " "
                        @if let Ok(effect) = Effect::deserialize(member(call, "effect")) { (badge(effect)) }
                        @let request = RequestPreview::deserialize(member(call, "request")).ok();
                        (self.request(request.as_ref(), &member(call, "arguments")))
                    }
                }
            }
        }
    }

    /// A request has pinned values in it, which its caller is not to see.
    fn request(&self, request: Option<&RequestPreview>, arguments: &Value) -> Markup {
        let Some(request) = request.filter(|_| self.standing == Standing::Approver) else {
            return html! { pre { (json(arguments)) } };
        };
        html! {
            pre {
                strong { (exact(&request.method)) " " (exact(&request.url)) }
                @for (name, value) in &request.headers {
                    "\n" span.quiet { (exact(name)) ": " (exact(value)) }
                }
                @match &request.body {
                    Value::Null => {}
                    Value::String(text) => span.body { (lines(text)) },
                    body => span.body { (json(body)) },
                }
            }
        }
    }
}

/// The comment is a text area, since Enter in a one-line field would press the first button.
pub(super) fn answer_fields(cx: &Context, what: &str) -> Markup {
    html! {
        (cx.form_token())
        textarea name="comment" rows="1" maxlength=(MAX_COMMENT_CHARS) aria-label="Comment"
            placeholder="Comment (optional)" {}
        button.primary name="answer" value="grant" { "Grant" (what) }
        button name="answer" value="refuse" { "Refuse" (what) }
    }
}

fn json(value: &Value) -> Markup {
    let compact = value.to_string();
    let indented = (compact.len() <= MAX_INDENTED_BYTES).then(|| format!("{value:#}"));
    lines(&indented.filter(|it| it.len() <= 10 * compact.len()).unwrap_or(compact))
}

fn lines(text: &str) -> Markup {
    html! {
        @for (index, line) in text.split('\n').enumerate() {
            @if index > 0 { "\n" }
            @if !line.is_empty() { (exact(line)) }
        }
    }
}
