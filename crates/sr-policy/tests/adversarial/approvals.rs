use std::collections::HashSet;
use std::sync::Mutex;

use futures::executor::block_on;
use serde_json::{Value, json};
use sr_model::{Endpoint, Error, ErrorCode, Fingerprint, RequestPreview, Result, ToolSpec};
use sr_policy::{
    Approval, ApprovalRequest, Approver, AsyncApprover, Authorized, BindingDigests, Ledger,
    Principal,
};

use crate::support::{alice, endpoint, policy, tool, valid};

#[derive(Clone)]
struct Asked {
    endpoint: Endpoint,
    x: Value,
    tenant: &'static str,
    principal: Option<Principal>,
    binding: &'static str,
    settings: Option<&'static str>,
    earlier: Option<&'static str>,
}

impl Asked {
    fn new() -> Self {
        let (endpoint, principal) = (endpoint("shop.add"), Some(alice()));
        Self {
            endpoint,
            x: json!(1),
            tenant: "acme",
            principal,
            binding: "here",
            settings: None,
            earlier: None,
        }
    }

    fn of(&self, approver: &dyn Approver) -> Result<Authorized> {
        let call = valid(&self.endpoint, json!({"x": self.x}), json!({"tenant": self.tenant}));
        let route = policy(json!([{"ask": "*"}])).route(&self.endpoint);
        let permit = route.judge(call, self.principal.as_ref()).permit()?;
        let identity = |name: &str| Fingerprint::of("binding", &json!(name));
        let mut binding = BindingDigests::new(identity(self.binding));
        binding.earlier_identity = self.earlier.map(identity);
        let preview = RequestPreview::new("POST", "/add", json!(null));
        binding.settings = self.settings.map(|it| Fingerprint::of("settings", &json!(it)));
        block_on(permit.ask_through(approver, binding, preview))?.charge(&Ledger::default(), true)
    }

    fn request(&self) -> ApprovalRequest {
        let seen = Mutex::new(None);
        let authorized = self.of(&|request: &ApprovalRequest| {
            *seen.lock().unwrap() = Some(request.clone());
            Approval::Granted
        });
        assert_eq!(authorized.unwrap().principal(), self.principal.as_ref());
        seen.into_inner().unwrap().unwrap()
    }
}

#[test]
fn anything_but_a_grant_means_no() {
    let answering = |answer: Approval| Asked::new().of(&move |_: &ApprovalRequest| answer.clone());
    assert_eq!(answering(Approval::Refused).unwrap_err().code(), ErrorCode::ApprovalDenied);
    assert_eq!(answering(Approval::Unanswered).unwrap_err().code(), ErrorCode::ApprovalRequired);

    let parked = answering(Approval::Pending("a1".into())).unwrap_err();
    assert_eq!(parked.code(), ErrorCode::ApprovalRequired);
    assert_eq!(json!(parked).get("approval_id"), Some(&json!("a1")));

    let broken = AsyncApprover(|_| async { Err(Error::new(ErrorCode::StorageFailed, "down")) });
    assert_eq!(Asked::new().of(&broken).unwrap_err().code(), ErrorCode::ApprovalDenied);
}

#[test]
fn the_approver_sees_the_exact_call() {
    let request = Asked::new().request();
    assert_eq!((request.route(), request.preview().url.as_str()), ("shop.add", "/add"));
    assert_eq!(json!(request.arguments()), json!({"x": 1}));
    assert_eq!(request.principal(), Some(&alice()));
    assert_eq!(request.endpoint().fingerprint(), endpoint("shop.add").fingerprint());
    assert_eq!(request.binding(), Fingerprint::of("binding", &json!("here")));
    assert_eq!(request.decision().rule(), Some(1));
    assert_eq!(format!("{request:?}"), format!("ApprovalRequest(shop.add, {})", request.digest()));
}

#[test]
fn an_approval_fits_no_other_call() {
    let mut reworded = tool("shop").to_draft();
    reworded.endpoints.iter_mut().for_each(|endpoint| endpoint.summary = "now different".into());
    let reworded = ToolSpec::new(reworded).unwrap().endpoint("add").unwrap();
    let calls = [
        Asked::new(),
        Asked { x: json!("1"), ..Asked::new() },
        Asked { tenant: "other", ..Asked::new() },
        Asked { principal: None, ..Asked::new() },
        Asked { principal: Some(alice().with_role("admin")), ..Asked::new() },
        Asked { binding: "elsewhere", ..Asked::new() },
        Asked { settings: Some("staging"), ..Asked::new() },
        Asked { settings: Some("production"), ..Asked::new() },
        Asked { endpoint: endpoint("crm.add"), ..Asked::new() },
        Asked { endpoint: reworded, ..Asked::new() },
    ];
    let digests: HashSet<_> = calls.iter().map(|call| call.request().digest()).collect();
    assert_eq!(digests.len(), calls.len());
    assert!(digests.contains(&Asked::new().request().digest()));
}

#[test]
fn an_approval_that_was_stored_without_settings_is_still_found() {
    let plain = Asked::new().request();
    let arguments = json!({"x": 1, "tenant": "acme"});
    let stored =
        json!(["shop.add", arguments, alice(), plain.endpoint().fingerprint(), plain.binding()]);
    assert_eq!(
        (plain.digest(), plain.earlier_digest()),
        (Fingerprint::of("approval", &stored), None)
    );
    let with_settings = Asked { settings: Some("staging"), ..Asked::new() }.request();
    assert_eq!(with_settings.earlier_digest(), Some(plain.digest()));
    let renamed = Asked { binding: "there", earlier: Some("here"), ..Asked::new() }.request();
    assert_ne!(renamed.digest(), plain.digest());
    assert_eq!(renamed.earlier_digest(), Some(plain.digest()));
}
