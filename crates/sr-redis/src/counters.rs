//! Counters that several replicas charge.

use std::{sync::LazyLock, time::Duration};

use redis::Script;
use sr_model::Result;
use sr_ports::{
    BoxFuture,
    stores::{Charge, Charged, CounterStore},
};

use crate::{Redis, connection::milliseconds};

static CHARGE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("scripts/charge.lua")));

impl CounterStore for Redis {
    fn charge<'a>(&'a self, charges: &'a [Charge]) -> BoxFuture<'a, Result<Charged>> {
        Box::pin(async move {
            let mut script = CHARGE.prepare_invoke();
            for charge in charges {
                script.key(self.key("count", &charge.key));
                script.arg((charge.amount, charge.limit, milliseconds(charge.window)));
            }
            Ok(match self.run(&script).await? {
                Some((index, left)) => {
                    Charged::Refused { index, retry_after: Duration::from_millis(left) }
                }
                None => Charged::Accepted,
            })
        })
    }
}
