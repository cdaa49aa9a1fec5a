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
