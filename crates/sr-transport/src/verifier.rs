//! Accepts a server that presents the very certificate in `ca_file`.
//!
//! `openssl req -x509` marks its certificate as an authority and names the host only in the
//! subject. The web's rules refuse both in a server's certificate.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, SignatureScheme};

/// The DER form of the object identifier 2.5.4.3.
const COMMON_NAME: &[u8] = &[0x06, 0x03, 0x55, 0x04, 0x03];

#[derive(Debug)]
pub(crate) struct Verifier {
    pub(crate) web: Arc<WebPkiServerVerifier>,
    pub(crate) configured: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.web.verify_server_cert(certificate, chain, host, ocsp, now) {
            Err(refusal) if self.configured.contains(certificate) && is_about_form(&refusal) => {
                check_name(certificate, host).map(|()| ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.web.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.web.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.web.supported_verify_schemes()
    }
}

/// webpki raises both refusals only after it has checked the certificate's dates.
fn is_about_form(refusal: &Error) -> bool {
    match refusal {
        Error::InvalidCertificate(CertificateError::Other(other)) => {
            other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
        }
        other => lists_no_names(other),
    }
}

fn lists_no_names(refusal: &Error) -> bool {
    matches!(refusal, Error::InvalidCertificate(CertificateError::NotValidForNameContext {
        presented, ..
    }) if presented.is_empty())
}

/// RFC 6125, 6.4.4: the subject's common name counts only where there is no alternative name.
fn check_name(certificate: &CertificateDer<'_>, host: &ServerName<'_>) -> Result<(), Error> {
    match verify_server_name(&ParsedCertificate::try_from(certificate)?, host) {
        Err(refusal) if lists_no_names(&refusal) && is_common_name(certificate, host) => Ok(()),
        verdict => verdict,
    }
}

fn is_common_name(certificate: &CertificateDer<'_>, host: &ServerName<'_>) -> bool {
    let Ok(parsed) = webpki::EndEntityCert::try_from(certificate) else { return false };
    let (subject, host) = (parsed.subject(), host.to_str());
    let wildcard = host.split_once('.').map(|(_, parent)| format!("*.{parent}"));
    let mut names = memchr::memmem::find_iter(subject, COMMON_NAME).filter_map(|at| {
        let [_tag, length, rest @ ..] = subject.get(at + COMMON_NAME.len()..)? else { return None };
        str::from_utf8(rest.get(..usize::from(*length))?).ok()
    });
    names.any(|name| name.eq_ignore_ascii_case(&host) || Some(name) == wildcard.as_deref())
}
