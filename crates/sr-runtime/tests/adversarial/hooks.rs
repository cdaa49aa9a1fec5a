use std::error::Error as _;
use std::time::Duration;

use serde_json::json;
use sr_runtime::*;

use crate::support::*;

/// Fails with an error that asks to be retried, quoting what it was shown.
enum Veto {
    Before,
    After,
}

fn veto(fails: bool, seen: &impl serde::Serialize) -> BoxFuture<'static, Result<()>> {
    let error = Error::new(ErrorCode::Timeout, json!(seen).to_string()).transient(None);
    Box::pin(async move { if fails { Err(error) } else { Ok(()) } })
}

impl Hook for Veto {
    fn before<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<()>> {
        veto(matches!(self, Self::Before), call.call().arguments())
    }

    fn after<'a>(&'a self, _: &'a Authorized, output: &'a Output) -> BoxFuture<'a, Result<()>> {
        veto(matches!(self, Self::After), &output.data)
    }
}

#[tokio::test]
async fn a_failing_hook_stops_the_call_and_never_repeats_it() {
    let cases = [
        (Veto::Before, Outcome::NotSent, 0, r#"{"id":7}"#),
        (Veto::After, Outcome::Applied, 1, r#"{"customer.name":"Ada"}"#),
    ];
    for (hook, outcome, sent, seen) in cases {
        let (router, upstream) =
            open(allow_all().hook(hook), json!({"retry": {"attempts": 3}})).await;
        let error = router.call(read().fields(["customer.name"])).await.unwrap_err();
        assert_eq!(
            (error.code(), error.outcome(), upstream.sent()),
            (ErrorCode::HookFailed, outcome, sent)
        );
        assert!(error.message().ends_with(seen), "{error}");
        assert_eq!(
            error.source().unwrap().downcast_ref().map(Error::code),
            Some(ErrorCode::Timeout)
        );
    }
}

struct AtMost(u32);

impl Admission for AtMost {
    fn admit<'a>(&'a self, _: &'a Authorized, attempt: u32) -> BoxFuture<'a, Result<()>> {
        let limited = Error::new(ErrorCode::BudgetExceeded, "rate limit");
        Box::pin(async move { if attempt > self.0 { Err(limited) } else { Ok(()) } })
    }
}

#[tokio::test(start_paused = true)]
async fn no_attempt_gets_past_an_admission() {
    let (router, upstream) =
        open(allow_all().admission(AtMost(2)), json!({"retry": {"attempts": 5}})).await;
    let closed = router.run().admission(AtMost(0)).start();
    assert_refused(closed.call(read()).await, ErrorCode::BudgetExceeded, &upstream);

    upstream.fail_with(&[429; 5]);
    let refused = (ErrorCode::BudgetExceeded, Outcome::Rejected);
    assert_eq!((failure(router.call(read()).await), upstream.sent()), (refused, 2));
}

#[tokio::test(start_paused = true)]
async fn hooks_count_against_the_time_budget() {
    struct Stuck;
    impl Hook for Stuck {
        fn before<'a>(&'a self, _: &'a Authorized) -> BoxFuture<'a, Result<()>> {
            Box::pin(std::future::pending())
        }
    }
    const LIMIT: Duration = Duration::from_secs(1);
    fn block() -> Result<()> {
        std::thread::sleep(LIMIT);
        Ok(())
    }
    let cases = [
        (allow_all().hook(Stuck), Outcome::NotSent, 0),
        (allow_all().before(|_| block()), Outcome::NotSent, 0),
        (allow_all().after(|_, _| block()), Outcome::Applied, 1),
    ];
    for (builder, outcome, sent) in cases {
        let (router, upstream) =
            open(builder.budget(Budget::default().max_time(LIMIT)), json!({})).await;
        assert_eq!(failure(router.call(write()).await), (ErrorCode::BudgetExceeded, outcome));
        assert_eq!(upstream.sent(), sent);
    }
}
