//! A server that speaks just enough of the protocol to misbehave on purpose.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use sr_redis::{Redis, RedisSettings};

/// In place of a reply: close the connection.
pub(crate) const HANG_UP: &str = "";
/// In place of a reply: answer nothing more on this connection.
pub(crate) const STALL: &str = "stall";
/// A script's `false`, and the value of a missing key.
pub(crate) const NIL: &str = "$-1\r\n";

#[derive(Default)]
pub(crate) struct Server {
    pub(crate) port: u16,
    /// For operations, the next one last.
    replies: Mutex<Vec<&'static str>>,
    operations: Mutex<Vec<Vec<String>>>,
    connections: Mutex<Vec<TcpStream>>,
}

impl Server {
    /// A server that answers operations with each reply in turn, and a client with a password.
    pub(crate) fn start(replies: &[&'static str]) -> (Arc<Self>, Redis) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = format!("redis://:hunter2@127.0.0.1:{port}");
        let replies = Mutex::new(replies.iter().rev().copied().collect());
        let server = Arc::new(Self { port, replies, ..Self::default() });
        let shared = Arc::clone(&server);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                shared.connections.lock().unwrap().push(stream.try_clone().unwrap());
                let shared = Arc::clone(&shared);
                thread::spawn(move || shared.converse(stream));
            }
        });
        (server, Redis::new(&RedisSettings::new(url)).unwrap())
    }

    /// The commands so far, less those that only set up or try a connection.
    pub(crate) fn operations(&self) -> Vec<Vec<String>> {
        self.operations.lock().unwrap().clone()
    }

    /// Closes every connection, as a restart does.
    pub(crate) fn restart(&self) {
        for stream in self.connections.lock().unwrap().drain(..) {
            let _ = stream.shutdown(std::net::Shutdown::Both);
        }
    }

    fn converse(&self, mut stream: TcpStream) -> Option<()> {
        let mut input = BufReader::new(stream.try_clone().ok()?);
        loop {
            let command = command(&mut input)?;
            let mut reply = "+OK\r\n";
            if !["AUTH", "CLIENT", "PING"].contains(&command.first()?.as_str()) {
                self.operations.lock().unwrap().push(command);
                reply = self.replies.lock().unwrap().pop()?;
            }
            match reply {
                HANG_UP => return stream.shutdown(std::net::Shutdown::Both).ok(),
                STALL => return None,
                reply => stream.write_all(reply.as_bytes()).ok()?,
            }
        }
    }
}

fn command(input: &mut impl BufRead) -> Option<Vec<String>> {
    let words = (0..length(input)?).map(|_| {
        let (mut word, length) = (String::new(), length(input)?);
        input.take(length + 2).read_to_string(&mut word).ok()?;
        word.strip_suffix("\r\n").map(String::from)
    });
    words.collect()
}

fn length(input: &mut impl BufRead) -> Option<u64> {
    input.lines().next()?.ok()?.get(1..)?.parse().ok()
}
