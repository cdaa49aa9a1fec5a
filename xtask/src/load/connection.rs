//! Just enough HTTP/1.1 to load a server without taking its processor time.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use anyhow::{Result, ensure};

const TIMEOUT: Duration = Duration::from_secs(120);

/// A kept-alive connection to a loopback port.
pub(crate) struct Connection {
    stream: BufReader<TcpStream>,
    port: u16,
    /// Lines that are sent with every request.
    headers: String,
    body: Vec<u8>,
}

impl Connection {
    pub(crate) fn open(port: u16) -> Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        Ok(Self { stream: BufReader::new(stream), port, headers: String::new(), body: Vec::new() })
    }

    pub(super) fn add_header(&mut self, name: &str, value: &str) {
        self.headers += &format!("{name}: {value}\r\n");
    }

    /// Sends a request such as `GET /metrics`, and does not wait for its reply.
    pub(super) fn begin(&mut self, request: &str, body: &str) -> Result<()> {
        let (Self { port, headers, .. }, length) = (&self, body.len());
        let message = format!(
            "{request} HTTP/1.1\r\nhost: 127.0.0.1:{port}\r\n{headers}content-length: {length}\r\n\r\n{body}"
        );
        Ok(self.stream.get_mut().write_all(message.as_bytes())?)
    }

    /// Sends a request and returns the body of its 2xx reply.
    pub(crate) fn send(&mut self, request: &str, body: &str) -> Result<&str> {
        self.begin(request, body)?;
        let status = self.line()?;
        self.body.clear();
        match self.read_headers()? {
            Some(length) => self.read_body(length)?,
            None => while self.read_chunk()? > 0 {},
        }
        let body = str::from_utf8(&self.body)?;
        ensure!(status.starts_with("HTTP/1.1 2"), "{request} was answered {status}: {body:.500}");
        Ok(body)
    }

    /// Returns the body's length, unless it comes in chunks, and joins a session that is offered.
    fn read_headers(&mut self) -> Result<Option<usize>> {
        let mut length = None;
        while let Some((name, value)) = self.line()?.split_once(": ") {
            if name.eq_ignore_ascii_case("content-length") {
                length = Some(value.parse()?);
            } else if name.eq_ignore_ascii_case("mcp-session-id") && !self.headers.contains(value) {
                self.add_header(name, value);
            }
        }
        Ok(length)
    }

    fn read_chunk(&mut self) -> Result<usize> {
        let length = usize::from_str_radix(&self.line()?, 16)?;
        self.read_body(length)?;
        self.line().map(|_| length)
    }

    fn read_body(&mut self, length: usize) -> Result<()> {
        let mut piece = vec![0; length];
        self.stream.read_exact(&mut piece)?;
        self.body.append(&mut piece);
        Ok(())
    }

    fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(self.stream.read_line(&mut line)? > 0, "the server closed the connection");
        line.truncate(line.trim_end().len());
        Ok(line)
    }
}
