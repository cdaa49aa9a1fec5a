use std::thread;
use std::time::Duration;

use serde_json::json;
use sr_model::{ErrorCode, Result};
use sr_policy::{Approved, Budget, Ledger, Policy};

use crate::support::{endpoint, valid};

fn approved(route: &str) -> Approved {
    let endpoint = endpoint(route);
    let ruling =
        Policy::default().route(&endpoint).judge(valid(&endpoint, json!({}), json!({})), None);
    ruling.permit().unwrap().unasked().unwrap()
}

fn call(ledger: &Ledger, route: &str, remote: bool) -> Result<()> {
    approved(route).charge(ledger, remote).map(drop)
}

#[test]
fn each_limit_refuses_by_name_and_charges_nothing() {
    let none = Budget::default;
    let cases = [
        (none().max_calls(2), "2 (`budget.max_calls`)"),
        (none().max_calls_per_tool(2), "2 (`budget.max_calls_per_tool`)"),
        (none().max_attempts(2), "2 (`budget.max_attempts`)"),
        (none().max_remote_attempts(2), "2 (`budget.max_remote_attempts`)"),
        (none().max_cost(2), "2 (`budget.max_cost`)"),
        (none().max_cost(14).cost("shop", 5), "14 (`budget.max_cost`)"),
        (none().max_cost(14).cost("shop", 0).cost("shop.get", 7), "14 (`budget.max_cost`)"),
    ];
    for (budget, limit) in cases {
        let ledger = Ledger::new(budget);
        call(&ledger, "shop.get", true).unwrap();
        call(&ledger, "shop.get", true).unwrap();
        let spent = ledger.usage();
        let error = call(&ledger, "shop.get", true).unwrap_err();
        assert_eq!((error.code(), ledger.usage()), (ErrorCode::BudgetExceeded, spent));
        assert!(error.message().ends_with(limit), "{error}");
    }
}

#[test]
fn retries_are_charged_as_attempts_and_local_work_is_not_remote() {
    let budget = Budget::default().max_calls_per_tool(1).max_remote_attempts(2).cost("shop", 3);
    let ledger = Ledger::new(budget);
    call(&ledger, "shop.get", true).unwrap();
    ledger.charge_retry(&endpoint("shop.get"), true).unwrap();
    assert!(ledger.charge_retry(&endpoint("shop.get"), true).is_err());
    call(&ledger, "local.get", false).unwrap();
    let spent = json!({"calls": 2, "attempts": 3, "remote_attempts": 2, "cost": 7});
    assert_eq!(json!(ledger.usage()), spent);
}

#[test]
fn a_huge_price_cannot_wrap_around() {
    let ledger = Ledger::new(Budget::default().max_cost(u64::MAX).cost("shop", u64::MAX));
    call(&ledger, "shop.get", true).unwrap();
    assert_eq!(call(&ledger, "shop.get", true).unwrap_err().code(), ErrorCode::BudgetExceeded);
}

#[test]
fn nothing_is_charged_once_the_time_is_up() {
    let over = Ledger::new(Budget::default().max_time(Duration::ZERO));
    assert!(call(&over, "shop.get", true).unwrap_err().message().contains("max_seconds"));
    let hour = Duration::from_secs(3600);
    let running = Ledger::new(Budget::default().max_time(hour));
    assert!(running.time_left().is_some_and(|left| left > hour / 2 && left <= hour));
    assert_eq!(Ledger::default().time_left(), None);
}

#[test]
fn concurrent_calls_never_overspend() {
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (calls, cost, price) = (rng.u64(..60), rng.u64(..200), rng.u64(1..6));
        let ledger =
            Ledger::new(Budget::default().max_calls(calls).max_cost(cost).cost("shop", price));
        let charge_some = || (0..10).filter(|_| call(&ledger, "shop.get", true).is_ok()).count();
        let authorized: usize = thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(charge_some)).map(|t| t.join().unwrap()).iter().sum()
        });
        let expected = calls.min(cost / price);
        assert_eq!(
            (authorized as u64, ledger.usage().cost),
            (expected, expected * price),
            "{seed}"
        );
    }
}
