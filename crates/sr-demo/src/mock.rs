use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use crate::server::{Handler, Server};
use crate::{Reply, Request};

/// An HTTP server on a free loopback port that answers from a script and records every request.
///
/// A route is a path (`/orders`), a method and a path (`POST /orders`) or a prefix that ends in
/// `*` (`/orders/*`, or `*` alone). The query plays no part. The route scripted last wins, so a
/// test can change an answer while the server runs. Anything else gets a 404.
///
/// The server has its own thread: it works with or without an async runtime, and dropping it
/// closes the port.
pub struct Mock {
    server: Server,
    shared: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    routes: Vec<(String, Responder)>,
    requests: Vec<Request>,
    connections: usize,
}

type Responder = Arc<Mutex<dyn FnMut(&Request) -> Reply + Send>>;

impl Mock {
    /// Starts a server with an empty script.
    pub fn start() -> io::Result<Self> {
        let shared = Arc::new(Mutex::new(State::default()));
        Ok(Self { server: Server::start(Arc::clone(&shared))?, shared })
    }

    /// Starts a server that answers every request with a closure.
    pub fn serving(answer: impl FnMut(&Request) -> Reply + Send + 'static) -> io::Result<Self> {
        let mock = Self::start()?;
        mock.on_request("*", answer);
        Ok(mock)
    }

    /// Answers a route with the same reply every time.
    pub fn on(&self, route: &str, reply: Reply) -> &Self {
        self.on_request(route, move |_| reply.clone())
    }

    /// Answers a route with each reply in turn; the last one repeats.
    pub fn on_each(&self, route: &str, replies: impl IntoIterator<Item = Reply>) -> &Self {
        let mut replies = VecDeque::from_iter(replies);
        self.on_request(route, move |_| {
            let next =
                if replies.len() > 1 { replies.pop_front() } else { replies.front().cloned() };
            next.unwrap_or_else(|| Reply::status(404))
        })
    }

    /// Answers a route with a closure.
    pub fn on_request(
        &self,
        route: &str,
        answer: impl FnMut(&Request) -> Reply + Send + 'static,
    ) -> &Self {
        lock(&self.shared).routes.push((route.to_owned(), Arc::new(Mutex::new(answer))));
        self
    }

    /// The address that the server listens on.
    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    /// The absolute URL of a path; an empty path gives the origin.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address())
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.shared).requests.clone()
    }

    /// The requests so far that match a route.
    pub fn requests_to(&self, route: &str) -> Vec<Request> {
        lock(&self.shared).requests.iter().filter(|sent| matches(route, sent)).cloned().collect()
    }

    /// Returns the requests so far and forgets them.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut lock(&self.shared).requests)
    }

    /// How many connections have been accepted.
    pub fn connections(&self) -> usize {
        lock(&self.shared).connections
    }
}

impl fmt::Debug for Mock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mock").field(&self.address()).finish()
    }
}

impl Handler for Mutex<State> {
    fn connected(&self) {
        lock(self).connections += 1;
    }

    fn answer(&self, request: Request) -> Reply {
        // The closure runs outside the state's lock, so a slow one does not block the test.
        let responder = {
            let mut state = lock(self);
            state.requests.push(request.clone());
            state.routes.iter().rfind(|(route, _)| matches(route, &request)).cloned()
        };
        responder.map_or_else(|| Reply::status(404), |(_, answer)| lock(&answer)(&request))
    }
}

fn matches(route: &str, request: &Request) -> bool {
    let (method, path) = route.split_once(' ').unwrap_or((&request.method, route));
    method == request.method
        && match path.strip_suffix('*') {
            Some(prefix) => request.path().starts_with(prefix),
            None => request.path() == path,
        }
}

/// A closure that panicked has failed its test already; the record is still worth reading.
fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
