use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{RootCertStore, ServerConfig};
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, Outcome, Result, Url};
use sr_transport::{ProxySettings, Redirects, Request, Response, TlsSettings};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::support::builder;

/// A private certificate authority, with a folder for its PEM files.
struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        Self { issuer, folder: TempDir::new().unwrap() }
    }

    fn issue(&self, name: &str) -> (Certificate, KeyPair) {
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new([name.to_owned()]).unwrap();
        (params.signed_by(&key, &self.issuer).unwrap(), key)
    }

    /// Saves text as a Windows editor would.
    fn save(&self, name: &str, pem: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, format!("\u{feff}{}", pem.replace('\n', "\r\n"))).unwrap();
        path
    }

    fn trusted(&self) -> TlsSettings {
        TlsSettings::default().ca_file(self.save("ca.pem", &self.issuer.pem()))
    }

    fn certify(&self, settings: TlsSettings) -> TlsSettings {
        let (cert, key) = self.issue("client.test");
        let key = self.save("key.pem", &key.serialize_pem());
        settings.client_certificate(self.save("cert.pem", &cert.pem()), key)
    }

    /// Serves `mock` as `api.test`, to clients that this authority has certified.
    async fn serve(&self, mock: &Mock) -> SocketAddr {
        let mut roots = RootCertStore::empty();
        roots.add(self.issuer.der().clone()).unwrap();
        let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider());
        serve(mock, self.issue("api.test"), clients.build().unwrap()).await
    }
}

#[expect(deprecated, reason = "the client uses ring too")]
fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

async fn serve(
    mock: &Mock,
    (cert, key): (Certificate, KeyPair),
    clients: Arc<dyn ClientCertVerifier>,
) -> SocketAddr {
    let config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(clients)
        .with_single_cert(vec![cert.into()], PrivateKeyDer::Pkcs8(key.serialize_der().into()));
    let (acceptor, backend) = (TlsAcceptor::from(Arc::new(config.unwrap())), mock.address());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        let mut secure = acceptor.accept(listener.accept().await?.0).await?;
        copy_bidirectional(&mut secure, &mut TcpStream::connect(backend).await?).await
    });
    address
}

fn https(host: &str, server: SocketAddr) -> Url {
    format!("https://{host}:{}/x", server.port()).parse().unwrap()
}

/// The result of one GET, and how many requests got through the handshake.
async fn call(ca: &Authority, host: &str, tls: TlsSettings) -> (Result<Response>, usize) {
    let mock = Mock::serving(|_| Reply::text("hello")).unwrap();
    let request = Request::get(&https(host, ca.serve(&mock).await));
    (builder().tls(tls).build().unwrap().send(request).await, mock.requests().len())
}

#[tokio::test]
async fn a_private_authority_and_a_client_certificate_work() {
    let ca = Authority::new();
    let (reply, _) = call(&ca, "api.test", ca.certify(ca.trusted())).await;
    assert_eq!(reply.unwrap().body(), "hello");
}

#[tokio::test]
async fn a_wrong_server_certificate_is_refused_for_good() {
    let (ca, stranger) = (Authority::new(), Authority::new());
    for (host, trust, help) in [
        ("api.test", TlsSettings::default(), "tls.ca_file"),
        ("api.test", stranger.trusted(), "tls.ca_file"),
        ("other.test", ca.trusted(), "subjectAltName"),
        ("127.0.0.1", ca.trusted(), "subjectAltName"),
    ] {
        let (reply, arrived) = call(&ca, host, ca.certify(trust)).await;
        let error = reply.unwrap_err();
        assert_eq!(
            (error.code(), error.outcome()),
            (ErrorCode::UpstreamUnreachable, Outcome::NotSent)
        );
        assert!(error.help().unwrap().contains(help) && !error.is_transient());
        assert_eq!(arrived, 0);
    }
}

#[tokio::test]
async fn a_missing_or_wrong_client_certificate_gets_no_request_through() {
    let (ca, stranger) = (Authority::new(), Authority::new());
    for tls in [ca.trusted(), stranger.certify(ca.trusted())] {
        let (reply, arrived) = call(&ca, "api.test", tls).await;
        assert_eq!((reply.unwrap_err().code(), arrived), (ErrorCode::UpstreamUnreachable, 0));
    }
}

#[test]
fn unusable_files_are_named_when_the_client_is_built() {
    let ca = Authority::new();
    let cert = ca.save("cert.pem", &ca.issue("a.test").0.pem());
    let other_key = ca.save("key.pem", &ca.issue("b.test").1.serialize_pem());
    for (tls, setting) in [
        (TlsSettings::default().ca_file("absent.pem").relative_to(ca.folder.path()), "ca_file"),
        (TlsSettings::default().ca_file(&other_key), "ca_file"),
        (TlsSettings::default().client_certificate(&cert, &cert), "key_file"),
        (TlsSettings::default().client_certificate(&cert, &other_key), "key_file"),
    ] {
        let error = builder().tls(tls).build().unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(error.message().contains(setting), "{error}");
    }
}

#[tokio::test]
async fn a_download_is_never_redirected_from_https_to_http() {
    let (ca, plain) = (Authority::new(), Mock::start().unwrap());
    let mock = Mock::start().unwrap();
    mock.on("*", Reply::redirect(plain.url("/x")));
    let request = Request::get(&https("api.test", ca.serve(&mock).await));
    let client = builder().tls(ca.certify(ca.trusted())).build().unwrap();
    let error = client.send(request.redirects(Redirects::AnyOrigin(5))).await.unwrap_err();
    assert_eq!((error.code(), plain.connections()), (ErrorCode::NetworkDenied, 0));
}

#[tokio::test]
async fn https_goes_through_a_tunnel_and_the_login_stays_with_the_proxy() {
    let (ca, mock) = (Authority::new(), Mock::serving(|_| Reply::text("hello")).unwrap());
    let server = ca.serve(&mock).await;
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let settings = ProxySettings::url(format!("http://al:pw@{}", proxy.local_addr().unwrap()));
    let tunnel = tokio::spawn(async move {
        let (mut near, mut head) = (BufReader::new(proxy.accept().await.unwrap().0), String::new());
        while near.read_line(&mut head).await.unwrap() > 2 {}
        near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
        let mut far = TcpStream::connect(server).await.unwrap();
        tokio::spawn(async move { copy_bidirectional(&mut near, &mut far).await });
        head
    });

    let client = builder().tls(ca.certify(ca.trusted())).proxy(settings).build().unwrap();
    let reply = client.send(Request::get(&https("api.test", server))).await.unwrap();
    assert_eq!(reply.body(), "hello");
    let head = tunnel.await.unwrap();
    assert!(head.starts_with("CONNECT api.test:") && head.contains("Basic YWw6cHc="), "{head}");
    let request = &mock.requests()[0];
    assert_eq!((&*request.target, request.header("proxy-authorization")), ("/x", None));
}

/// A certificate as `openssl req -x509 -subj /CN=api.test` makes it.
fn self_signed(alternative_names: &[&str], expires: i32) -> (Certificate, KeyPair) {
    let names: Vec<_> = alternative_names.iter().map(ToString::to_string).collect();
    let (mut params, key) = (CertificateParams::new(names).unwrap(), KeyPair::generate().unwrap());
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(rcgen::DnType::CommonName, "api.test");
    params.not_after = rcgen::date_time_ymd(expires, 1, 1);
    (params.self_signed(&key).unwrap(), key)
}

#[tokio::test]
async fn a_self_signed_certificate_is_trusted_for_its_own_name_and_time_alone() {
    let (files, mock) = (Authority::new(), Mock::start().unwrap());
    for (names, expires, is_configured, host, is_trusted) in [
        (&[][..], 4000, true, "api.test", true),
        (&["127.0.0.1"], 4000, true, "127.0.0.1", true),
        (&[], 4000, true, "other.test", false),
        (&["other.test"], 4000, true, "api.test", false),
        (&[], 2001, true, "api.test", false),
        (&[], 4000, false, "api.test", false),
    ] {
        let (served, twin) = (self_signed(names, expires), self_signed(names, expires));
        let pem = if is_configured { served.0.pem() } else { twin.0.pem() };
        let tls = TlsSettings::default().ca_file(files.save("own.pem", &pem));
        let server = serve(&mock, served, WebPkiClientVerifier::no_client_auth()).await;
        let reply =
            builder().tls(tls).build().unwrap().send(Request::get(&https(host, server))).await;
        assert_eq!(reply.is_ok(), is_trusted, "{names:?} {expires} {host}: {reply:?}");
        assert_eq!(mock.take_requests().len(), usize::from(is_trusted));
    }
}

#[tokio::test]
async fn the_client_certificate_does_not_follow_a_redirect() {
    let (ca, home, files) = (Authority::new(), Mock::start().unwrap(), Mock::start().unwrap());
    let target = https("api.test", ca.serve(&files).await);
    home.on("*", Reply::redirect(target.as_str()));
    let origins = [target.origin().clone()];
    let request = Request::get(&home.url("/x").parse().unwrap()).redirects_to(&origins, 1, vec![]);
    let client = builder().tls(ca.certify(ca.trusted())).build().unwrap();
    assert_eq!(client.send(request).await.unwrap_err().outcome(), Outcome::Unknown);
    assert!(files.requests().is_empty());
}
