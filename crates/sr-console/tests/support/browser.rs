//! Keeps cookies, sends forms, and follows no redirect.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use sr_transport::{Client, HeaderMap, HeaderValue, Method, Request};

#[derive(Clone)]
pub(crate) struct Browser {
    pub(crate) replicas: Vec<SocketAddr>,
    pub(crate) cookies: BTreeMap<String, String>,
    pub(crate) headers: Vec<(&'static str, String)>,
    client: Client,
}

pub(crate) struct Page {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
}

impl Browser {
    pub(super) fn new(replicas: Vec<SocketAddr>) -> Self {
        let (cookies, headers) = Default::default();
        Self { replicas, cookies, headers, client: Client::builder().build().unwrap() }
    }

    pub(crate) async fn get(&mut self, path: &str) -> Page {
        self.send(Method::GET, path, &[]).await
    }

    /// Sends a form with the token of `page`.
    pub(crate) async fn submit(
        &mut self,
        page: &Page,
        path: &str,
        fields: &[(&str, &str)],
    ) -> Page {
        self.send(Method::POST, path, &[fields, &[("csrf", page.value("csrf"))]].concat()).await
    }

    pub(crate) async fn answer(&mut self, answer: &str, ids: &[&str]) -> Page {
        let page = self.get("/console/approvals").await;
        let ids = ids.iter().map(|id| ("id", *id));
        let fields: Vec<_> = ids.chain([("answer", answer), ("comment", "as <b>agreed")]).collect();
        self.submit(&page, "/console/approvals", &fields).await
    }

    pub(crate) async fn send(
        &mut self,
        method: Method,
        path: &str,
        fields: &[(&str, &str)],
    ) -> Page {
        self.replicas.rotate_left(1);
        let url = format!("http://{}{path}", self.replicas[0]).parse().unwrap();
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let cookies: String = self.cookies.iter().map(|(k, v)| format!("; {k}={v}")).collect();
        let mut request = Request::new(method, &url).body(form);
        for (name, value) in self.headers.iter().chain([&("cookie", format!("other=é{cookies}"))])
        {
            request = request.header(*name, HeaderValue::from_bytes(value.as_bytes()).unwrap());
        }
        let reply = self.client.send(request).await.unwrap();
        for cookie in reply.headers().get_all("set-cookie") {
            let pair = cookie.to_str().unwrap().split(';').next().unwrap();
            let (name, value) = pair.split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        self.cookies.retain(|_, value| !value.is_empty());
        let text = String::from_utf8(reply.body().to_vec()).unwrap();
        Page { status: reply.status().as_u16(), headers: reply.headers().clone(), text }
    }
}

impl Page {
    #[track_caller]
    pub(crate) fn header(&self, name: &str) -> &str {
        assert!(self.headers.contains_key(name), "no {name} on {}", self.text);
        self.headers[name].to_str().unwrap()
    }

    /// The value of the first field of that name.
    #[track_caller]
    pub(crate) fn value(&self, name: &str) -> &str {
        self.after(&format!(r#"name="{name}" value=""#))
    }

    /// What stands between `start` and the next quotation mark.
    #[track_caller]
    pub(crate) fn after(&self, start: &str) -> &str {
        assert!(self.text.contains(start), "no {start} in {}", self.text);
        self.text.split_once(start).unwrap().1.split('"').next().unwrap()
    }

    /// What a person reads.
    pub(crate) fn words(&self) -> String {
        let pieces =
            self.text.split('<').map(|piece| piece.split_once('>').map_or(piece, |it| it.1));
        pieces.collect::<String>().replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">")
    }

    #[track_caller]
    pub(crate) fn shows(&self, words: &[&str]) -> &Self {
        let all = self.words();
        words.iter().for_each(|it| assert!(all.contains(it), "no {it:?} in {all}"));
        self
    }

    #[track_caller]
    pub(crate) fn lacks(&self, texts: &[&str]) -> &Self {
        texts.iter().for_each(|it| assert!(!self.text.contains(it), "{it:?} in {}", self.text));
        self
    }
}

/// A field of a URL's query, or nothing.
pub(crate) fn field(url: &str, name: &str) -> String {
    let mut fields = form_urlencoded::parse(url.split_once('?').unwrap().1.as_bytes());
    fields.find(|(key, _)| key == name).map(|(_, value)| value.into_owned()).unwrap_or_default()
}
