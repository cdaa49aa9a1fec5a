use sr_demo::{Mock, Reply};
use sr_model::Outcome;
use sr_transport::{Method, Request};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::support::{client, url};

#[tokio::test]
async fn only_a_read_on_a_kept_alive_connection_is_sent_again_and_only_once() {
    for (is_warm, is_read, resets, succeeds, arrivals) in [
        (true, true, 1, true, 2),
        (true, true, 2, false, 2),
        (true, false, 1, false, 1),
        (false, true, 1, false, 1),
    ] {
        let (mock, client) = (Mock::start().unwrap(), client());
        mock.on_each("/x", vec![Reply::reset(); resets].into_iter().chain([Reply::text("ok")]));
        if is_warm {
            client.send(Request::get(&url(&mock, "/warm"))).await.unwrap();
        }
        let request = Request::new(Method::POST, &url(&mock, "/x")).body("q").repeatable(is_read);
        let result = client.send(request).await.map(drop).map_err(|error| error.outcome());
        assert_eq!(result, if succeeds { Ok(()) } else { Err(Outcome::Unknown) });
        let bodies: Vec<_> = mock.requests_to("/x").iter().map(|r| r.text().to_string()).collect();
        assert_eq!(bodies, vec!["q"; arrivals]);
    }
}

#[tokio::test]
async fn a_folded_header_is_one_header() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(async move {
        let mut stream = BufReader::new(listener.accept().await?.0);
        while stream.read_line(&mut String::new()).await? > 2 {}
        let reply =
            "HTTP/1.1 200 OK\r\nX-A: one\r\n\tX-B: two\r\nX-C : 3\r\nContent-Length: 0\r\n\r\n";
        stream.write_all(reply.as_bytes()).await
    });
    let reply = client().send(Request::get(&url)).await.unwrap();
    let headers = ["x-a", "x-b", "x-c"].map(|name| reply.header(name));
    assert_eq!(headers, [Some("one X-B: two"), None, Some("3")]);
}

#[tokio::test]
async fn a_connection_that_was_closed_while_it_waited_costs_no_write() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
    let (client, write) = (client(), || Request::new(Method::POST, &url));
    for _ in 0..3 {
        let serve = async {
            let mut stream = BufReader::new(listener.accept().await.unwrap().0);
            while stream.read_line(&mut String::new()).await.unwrap() > 2 {}
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n").await.unwrap();
            stream.shutdown().await.unwrap();
            // The client closes its end once it has noticed.
            assert_eq!(stream.read_line(&mut String::new()).await.unwrap(), 0);
        };
        let (reply, ()) = tokio::join!(client.send(write()), serve);
        assert_eq!(reply.unwrap().status(), 200);
    }
}

#[tokio::test]
async fn a_connection_serves_only_its_own_origin() {
    let (mocks, client) = ([Mock::start().unwrap(), Mock::start().unwrap()], client());
    for (mock, path) in mocks.iter().zip(["/a", "/b"]).cycle().take(6) {
        client.send(Request::get(&url(mock, path))).await.unwrap();
    }
    for (mock, own, other) in [(&mocks[0], "/a", "/b"), (&mocks[1], "/b", "/a")] {
        assert_eq!((mock.requests_to(own).len(), mock.requests_to(other).len()), (3, 0));
    }
}

#[tokio::test]
async fn the_rest_of_an_abandoned_reply_is_never_another_requests_answer() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(async move {
        let mut open = Vec::new();
        for (length, body) in [(99, "first"), (6, "second")] {
            let mut stream = BufReader::new(listener.accept().await?.0);
            while stream.read_line(&mut String::new()).await? > 2 {}
            let reply = format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n{body}");
            stream.write_all(reply.as_bytes()).await?;
            open.push(stream);
        }
        std::future::pending::<std::io::Result<()>>().await
    });
    let client = client();
    drop(client.stream(Request::get(&url)).await.unwrap());
    assert_eq!(client.send(Request::get(&url)).await.unwrap().body(), "second");
}
