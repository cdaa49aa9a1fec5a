//! Web pages that a program serves on the gateway's address, such as a console.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::{self, BoxFuture};
use http::{Request, Response};
use sr_runtime::Principal;
use sr_toolbox::Toolbox;

/// Answers the requests below a [`Mount`]'s path.
///
/// The gateway has checked `Host`, and has read a body of at most 64 KiB. It has checked neither
/// `Origin` nor any credential: pages decide for themselves who may use them.
pub trait Pages: Send + Sync {
    /// `toolbox` is the one that serves calls now.
    fn respond(&self, toolbox: Toolbox, request: Request<Bytes>) -> BoxFuture<'_, Response<Bytes>>;

    /// Whether `principal` has done what the page at `url` asks for. A call that failed with that
    /// `connect_url` is then made again.
    fn is_done<'a>(&'a self, _principal: &'a Principal, _url: &'a str) -> BoxFuture<'a, bool> {
        Box::pin(future::ready(false))
    }
}

/// [`Pages`] at a path, for [`GatewaySettings::mounts`](crate::GatewaySettings::mounts).
#[derive(Clone)]
pub struct Mount {
    path: String,
    pages: Arc<AssertUnwindSafe<Box<dyn Pages>>>,
}

impl Mount {
    /// Serves `path` and all below it. Pages at `/` take the place of `/mcp` too.
    pub fn new(path: &str, pages: impl Pages + 'static) -> Self {
        let path = path.trim_end_matches('/').to_owned();
        Self { path, pages: Arc::new(AssertUnwindSafe(Box::new(pages))) }
    }

    /// The first of `mounts` that serves `path`.
    pub(crate) fn find<'a>(mounts: &'a [Self], path: &str) -> Option<&'a dyn Pages> {
        let serves = |mount: &&Self| {
            let rest = path.strip_prefix(&mount.path);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        mounts.iter().find(serves).map(|mount| &*mount.pages.0)
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mount").field(&self.path).finish()
    }
}
