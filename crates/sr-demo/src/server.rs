//! The listener behind every mock. It has its own thread and runtime, so blocking tests can use it.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;

use crate::{Reply, Request};

const MAX_REQUEST_BYTES: usize = 64 * 1024 * 1024;

/// Serves until it is dropped; dropping closes the port and every connection.
pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

pub(crate) trait Handler: Send + Sync + 'static {
    fn connected(&self);
    fn answer(&self, request: Request) -> Reply;
}

impl Server {
    pub(crate) fn start(handler: Arc<impl Handler>) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("sr-demo".into()).spawn(move || {
            runtime.spawn(accept(listener, handler));
            let _ = runtime.block_on(stopped);
        })?;
        Ok(Self { address, running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, handler: Arc<impl Handler>) {
    loop {
        if let Ok((stream, _)) = listener.accept().await {
            handler.connected();
            tokio::spawn(converse(stream, Arc::clone(&handler)));
        }
    }
}

async fn converse(stream: TcpStream, handler: Arc<impl Handler>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let service =
        service_fn(|request| async { handler.answer(read(request).await?).deliver().await });
    let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
    connection.await.map_err(io::Error::other)
}

async fn read(request: http::Request<Incoming>) -> io::Result<Request> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_REQUEST_BYTES).collect().await.map_err(io::Error::other)?;
    Ok(Request {
        method: head.method.to_string(),
        target: head.uri.to_string(),
        headers: head.headers,
        body: body.to_bytes(),
    })
}
