//! One registration: an adapter with its credentials, for as long as it holds a name.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sr_model::{Result, ToolSpec};
use sr_ports::options::AutoApply;
use sr_ports::{Adapter, Binding, Invoker};
use tokio::runtime::Handle;
use tokio::time::Instant;

/// Once no snapshot and no call refers to it, its invoker is closed.
pub(crate) struct Source {
    pub(crate) adapter: Box<dyn Adapter>,
    /// Held while its contract is refreshed, accepted or amended, so that no update is lost.
    pub(crate) changing: tokio::sync::Mutex<()>,
    /// The latest one. An adapter's invokers share its connections, so only this one is closed.
    invoker: Mutex<Option<Arc<dyn Invoker>>>,
    refreshed: Mutex<Instant>,
}

impl Source {
    pub(crate) fn new(adapter: impl Adapter + 'static) -> Arc<Self> {
        let (changing, invoker) = Default::default();
        Arc::new(Self {
            adapter: Box::new(adapter),
            changing,
            invoker,
            refreshed: Instant::now().into(),
        })
    }

    pub(crate) fn name(&self) -> &str {
        self.adapter.name()
    }

    pub(crate) fn note_refresh(&self) {
        *self.refreshed.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    pub(crate) fn since_refresh(&self) -> Duration {
        self.refreshed.lock().unwrap_or_else(PoisonError::into_inner).elapsed()
    }

    pub(crate) fn auto_apply(&self) -> AutoApply {
        self.adapter.options().watch.unwrap_or_default().apply
    }

    pub(crate) fn bind(&self, tool: &ToolSpec) -> Result<Binding> {
        let binding = self.adapter.bind(tool)?;
        *self.invoker() = Some(Arc::clone(binding.invoker()));
        Ok(binding)
    }

    /// Leaves `invoker` open, if it is this source's, because a successor goes on using it.
    pub(crate) fn hand_over(&self, invoker: &Arc<dyn Invoker>) {
        self.invoker().take_if(|mine| Arc::ptr_eq(mine, invoker));
    }

    pub(crate) async fn close(&self) {
        let invoker = self.invoker().take();
        if let Some(invoker) = invoker {
            invoker.close().await;
        }
    }

    fn invoker(&self) -> MutexGuard<'_, Option<Arc<dyn Invoker>>> {
        self.invoker.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        if let (Some(invoker), Ok(runtime)) = (self.invoker().take(), Handle::try_current()) {
            runtime.spawn(async move { invoker.close().await });
        }
    }
}
