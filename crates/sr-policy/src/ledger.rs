//! What one run has spent.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use sr_model::{Endpoint, Error, ErrorCode, Result};

use crate::Budget;

/// Charges a run's work to its [`Budget`] before the work is done.
///
/// A charge is all or nothing, so concurrent calls cannot overspend.
#[derive(Debug)]
pub struct Ledger {
    budget: Arc<Budget>,
    started: Instant,
    accounts: Mutex<Accounts>,
}

#[derive(Debug, Default)]
struct Accounts {
    usage: Usage,
    calls_by_tool: HashMap<String, u64>,
}

/// What a run has been charged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Calls, however often each was attempted.
    pub calls: u64,
    /// Attempts, retries included.
    pub attempts: u64,
    /// Attempts that left this process.
    pub remote_attempts: u64,
    /// The summed price of all attempts.
    pub cost: u64,
}

impl Ledger {
    /// Starts the clock, with nothing spent.
    pub fn new(budget: impl Into<Arc<Budget>>) -> Self {
        Self { budget: budget.into(), started: Instant::now(), accounts: Mutex::default() }
    }

    /// What has been charged so far.
    pub fn usage(&self) -> Usage {
        self.accounts().usage
    }

    /// How long the run may still take, if time is bounded.
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.budget.max_time?.saturating_sub(self.started.elapsed()))
    }

    /// Refuses once the run's time is up.
    ///
    /// # Errors
    /// `budget_exceeded`.
    pub fn check_time(&self) -> Result<()> {
        if self.time_left() == Some(Duration::ZERO) { Err(self.out_of_time()) } else { Ok(()) }
    }

    /// The refusal of work that does not fit into the time left.
    pub fn out_of_time(&self) -> Error {
        exceeded("max_seconds", self.budget.max_time.unwrap_or_default().as_secs_f64())
    }

    /// Charges one more attempt of a call that has been charged already.
    ///
    /// # Errors
    /// `budget_exceeded`, in which case nothing is charged.
    pub fn charge_retry(&self, endpoint: &Endpoint, remote: bool) -> Result<()> {
        let mut accounts = self.accounts();
        accounts.usage = self.with_attempt(accounts.usage, endpoint, remote)?;
        Ok(())
    }

    pub(crate) fn charge_call(&self, endpoint: &Endpoint, remote: bool) -> Result<()> {
        let mut accounts = self.accounts();
        let calls = add(accounts.usage.calls, 1, self.budget.max_calls, "max_calls")?;
        let usage = self.with_attempt(Usage { calls, ..accounts.usage }, endpoint, remote)?;
        if let limit @ Some(_) = self.budget.max_calls_per_tool {
            let tool = endpoint.tool().name().to_owned();
            let calls = accounts.calls_by_tool.entry(tool).or_default();
            *calls = add(*calls, 1, limit, "max_calls_per_tool")?;
        }
        accounts.usage = usage;
        Ok(())
    }

    fn with_attempt(&self, usage: Usage, endpoint: &Endpoint, remote: bool) -> Result<Usage> {
        self.check_time()?;
        let Budget { max_attempts, max_remote_attempts, max_cost, .. } = *self.budget;
        Ok(Usage {
            calls: usage.calls,
            attempts: add(usage.attempts, 1, max_attempts, "max_attempts")?,
            remote_attempts: add(
                usage.remote_attempts,
                remote.into(),
                max_remote_attempts,
                "max_remote_attempts",
            )?,
            cost: add(usage.cost, self.budget.price(endpoint), max_cost, "max_cost")?,
        })
    }

    fn accounts(&self) -> MutexGuard<'_, Accounts> {
        self.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Ledger {
    fn default() -> Self {
        Self::new(Budget::default())
    }
}

fn add(spent: u64, amount: u64, limit: Option<u64>, setting: &str) -> Result<u64> {
    match limit {
        Some(limit) if amount > limit.saturating_sub(spent) => Err(exceeded(setting, limit)),
        _ => Ok(spent.saturating_add(amount)),
    }
}

fn exceeded(setting: &str, limit: impl Display) -> Error {
    let message = format!("the run would pass its limit of {limit} (`budget.{setting}`)");
    Error::new(ErrorCode::BudgetExceeded, message)
        .with_help(format!("raise `budget.{setting}`, or start another run"))
}
