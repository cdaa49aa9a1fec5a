//! The link of a call that needs its caller's own account, as MCP's URL elicitation offers it.

use std::time::Duration;

use rmcp::model::{
    ClientCapabilities, ElicitRequest, ElicitRequestParams, ElicitResult, InputRequest,
    InputRequiredResult, InputResponses,
};
use serde_json::Value;
use sr_model::Url;
use sr_runtime::Principal;
use sr_toolbox::Reply;

use crate::{GatewaySettings, Mount, Pages};

/// The name of the request in a round trip.
const CONNECT: &str = "connect";
/// Hosts commonly give up on a call after a minute.
const TIMEOUT: Duration = Duration::from_secs(45);
const PAUSE: Duration = Duration::from_secs(1);

/// A page of this gateway that a call's person must visit first.
pub(crate) struct Link<'a> {
    url: Url,
    pages: &'a dyn Pages,
}

impl<'a> Link<'a> {
    /// The link of a reply that says that nothing was sent. One that leads elsewhere is not offered.
    pub(crate) fn of(reply: &Reply, settings: &'a GatewaySettings) -> Option<Self> {
        if !reply.is_error() || settings.mounts.is_empty() {
            return None;
        }
        let json: Value = serde_json::from_str(reply.json()).ok()?;
        let member = |name| json.get("error")?.get(name)?.as_str();
        (member("code")? == "login_required" && member("outcome")? == "not_sent").then_some(())?;
        let url = Url::parse(member("connect_url")?).ok()?;
        (url.origin() == settings.public_url.as_ref()?.origin()).then_some(())?;
        Some(Self { pages: Mount::find(&settings.mounts, url.path())?, url })
    }

    /// Protocol 2026-07-28 has no `id`.
    pub(crate) fn request(&self, id: String) -> ElicitRequestParams {
        ElicitRequestParams::UrlElicitationParams {
            meta: None,
            message: "This call is made with your own account. Connect it to go on.".to_owned(),
            url: self.url.as_str().to_owned(),
            elicitation_id: id,
        }
    }

    pub(crate) fn round_trip(&self) -> InputRequiredResult {
        let request = InputRequest::Elicitation(ElicitRequest::new(self.request(String::new())));
        InputRequiredResult::new(Some([(CONNECT.to_owned(), request)].into()), None)
    }

    /// A host accepts as soon as it has opened the page, so this waits for the person.
    pub(crate) async fn is_followed_by(&self, principal: &Principal) -> bool {
        let done = async {
            while !self.pages.is_done(principal, self.url.as_str()).await {
                tokio::time::sleep(PAUSE).await;
            }
        };
        tokio::time::timeout(TIMEOUT, done).await.is_ok()
    }
}

pub(crate) fn opens_urls(capabilities: &ClientCapabilities) -> bool {
    capabilities.elicitation.as_ref().is_some_and(|modes| modes.url.is_some())
}

/// The host's answer to [`Link::round_trip`], if the request brings one.
pub(crate) fn returned(responses: Option<&InputResponses>) -> Option<ElicitResult> {
    serde_json::from_value(responses?.get(CONNECT)?.clone()).ok()
}
