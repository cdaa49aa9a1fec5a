//! Keeps the contracts in force and the lock file in step, between reloads.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use sr_model::{ErrorCode, Fingerprint, Result, ToolSpec};
use tokio::time::{Instant, timeout};

use super::{Supervisor, sources::Sources};
use crate::{Lock, invalid_config, storage};

const LOCK_CHECK: Duration = Duration::from_secs(1);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Upkeep {
    /// The contract that was last offered to the lock file, by source. None is offered twice.
    offered: HashMap<String, Fingerprint>,
    /// The last pause between tries of unread sources, and when the next try is due.
    retry: Option<(Duration, Instant)>,
    /// The login with which a source that waits for one was last tried.
    logins: HashMap<String, sr_login::Status>,
}

impl Supervisor {
    /// Takes what reaches the lock file into force, writes changes that were applied by themselves
    /// into that file, and reads sources again that run from it or have got a login.
    ///
    /// It never returns. Drop it to [reload](Supervisor::reload), and then call it again.
    pub async fn maintain(&mut self) -> Infallible {
        let sources = &mut self.sources;
        let mut changes = sources.router.subscribe();
        loop {
            sources.forget_ended_imports();
            sources.follow_lock().await;
            sources.record_applied().await;
            sources.retry_unread();
            sources.follow_logins().await;
            _ = timeout(LOCK_CHECK, changes.changed()).await;
        }
    }
}

impl Sources {
    async fn follow_lock(&mut self) {
        let Some(old) = &mut self.config.lock else { return };
        let stamp = storage::stamp(old.path());
        if stamp == old.stamp {
            return;
        }
        let lock = match on_thread(old, Lock::read_again).await {
            Ok(lock) => lock,
            Err(cause) => {
                old.stamp = stamp;
                return tracing::warn!(%cause, "the running lock stays");
            }
        };
        let changed: Vec<_> = lock.contracts().filter(|it| !old.has(it)).cloned().collect();
        for contract in changed {
            if !self.take_if_waiting(&contract).await {
                self.import(contract.name(), lock.baseline(contract.name()));
            }
        }
        lock.note_confirmed(&self.router);
        self.config.lock = Some(lock);
    }

    /// Says whether a newly locked contract is in force, which it becomes if it was waiting.
    async fn take_if_waiting(&self, locked: &ToolSpec) -> bool {
        let source = locked.name();
        if self.is_importing(source) {
            return false;
        }
        if self.router.source_contracts().iter().any(|now| now.same_contract(locked)) {
            return true;
        }
        let is_taken = self.router.accept(source, locked.full_fingerprint()).await.is_ok();
        if is_taken {
            tracing::info!(source, "the accepted change is in force");
        }
        is_taken
    }

    /// Without this, a restart or another replica would go back to the older contract.
    async fn record_applied(&mut self) {
        let Some(lock) = &self.config.lock else { return };
        let unread = self.router.unread();
        // A source that is not locked is spared its fingerprint, which takes long.
        let contracts = self.router.source_contracts().into_iter();
        for contract in contracts.filter(|it| lock.contract(it.name()).is_some()) {
            let (source, fingerprint) = (contract.name(), contract.full_fingerprint());
            let is_settled = !self.is_importing(source)
                && !unread.iter().any(|(name, _)| name == source)
                && self.upkeep.offered.get(source) != Some(&fingerprint);
            if !is_settled {
                continue;
            }
            self.upkeep.offered.insert(source.to_owned(), fingerprint);
            if lock.has(&contract) {
                lock.note_confirmed(&self.router);
            } else if self.router.baseline(source).is_some_and(|it| !it.is_foreign()) {
                let applied = contract.clone();
                match on_thread(lock, move |lock| lock.advance(&applied)).await {
                    Ok(()) => tracing::info!(source, "the applied change is in the lock"),
                    Err(cause) => {
                        tracing::warn!(source, %cause, "a restart will forget the applied change");
                    }
                }
            }
        }
    }

    /// A source that cannot be read without a login is read as soon as there is a new one.
    async fn follow_logins(&mut self) {
        for (name, error) in [self.router.failures(), self.router.unread()].concat() {
            let waits = error.code() == ErrorCode::LoginRequired && !self.is_importing(&name);
            let Some(login) = self.config.login(&name).filter(|_| waits) else { continue };
            if let Ok(Some(status)) = login.status().await
                && self.upkeep.logins.insert(name.clone(), status.clone()) != Some(status)
            {
                self.retry(&name);
            }
        }
    }

    fn retry_unread(&mut self) {
        let (mut unread, now) = (self.router.unread(), Instant::now());
        self.upkeep.retry = match self.upkeep.retry {
            _ if unread.is_empty() => None,
            None => Some((FIRST_RETRY, now + FIRST_RETRY)),
            Some((pause, due)) if due <= now => {
                unread.retain(|(name, _)| !self.is_importing(name));
                unread.iter().for_each(|(name, _)| self.retry(name));
                let pause = LONGEST_RETRY.min(pause * 2);
                Some((pause, now + pause))
            }
            waiting => waiting,
        };
    }
}

/// A large lock takes long to read or write, and writing waits for other processes.
async fn on_thread<T: Send + 'static>(
    lock: &Lock,
    work: impl FnOnce(&Lock) -> Result<T> + Send + 'static,
) -> Result<T> {
    let lock = lock.clone();
    let done = tokio::task::spawn_blocking(move || work(&lock)).await;
    done.unwrap_or_else(|_| Err(invalid_config("work on the lock file was cut short")))
}
