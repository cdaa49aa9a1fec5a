//! The standard `OTEL_` variables. They fill in what the configuration leaves open.
//!
//! As their specification asks, an empty one counts as unset, and a malformed one is logged and
//! ignored. No message quotes a value, since headers and URLs hold credentials.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use sr_model::{Result, Url};
use sr_transport::{TlsSettings, TrustedHeaders};

use crate::OtelSettings;
use crate::options::{Options, SERVICE_NAME};
use crate::sampler::Sampler;

/// The specification's largest number. A timeout of zero stands for this many milliseconds.
const LARGEST: u32 = i32::MAX as u32;

pub(crate) struct Environment<'a>(pub(crate) &'a dyn Fn(&str) -> Option<String>);

impl Environment<'_> {
    /// Gives nothing if there is no collector, or export is turned off.
    pub(crate) fn options(&self, settings: Option<&OtelSettings>) -> Result<Option<Options>> {
        if self.is_off() {
            return Ok(None);
        }
        let named = self.endpoint();
        let mut options = match (settings, &named) {
            (Some(settings), _) => Options::configured(settings)?,
            (None, Some(url)) => Options::new(url.clone()),
            (None, None) => return Ok(None),
        };
        let protocol = self.otlp("PROTOCOL");
        if settings.is_none() && self.get(&protocol).is_some_and(|it| is(&it, "grpc")) {
            tracing::warn!("no spans are exported: {protocol} asks for gRPC; use `http/protobuf`");
            return Ok(None);
        }
        self.read(&protocol, "`http/protobuf`", |it| is(it, "http/protobuf").then_some(()));
        self.credentials(&mut options, named.as_ref());
        self.resource(&mut options);
        self.delivery(&mut options);
        options.sampler = self.sampler().unwrap_or(options.sampler);
        Ok(Some(options))
    }

    fn is_off(&self) -> bool {
        let is_disabled = self.choice("OTEL_SDK_DISABLED", &[("true", true), ("false", false)]);
        let is_other = self.read("OTEL_TRACES_EXPORTER", "`otlp` or `none`", |list| {
            let has = |name| list.split(',').any(|item| is(item.trim(), name));
            (has("otlp") || has("none")).then(|| !has("otlp"))
        });
        is_disabled == Some(true) || is_other == Some(true)
    }

    /// The variable for traces is a whole URL. The general one is a base.
    fn endpoint(&self) -> Option<Url> {
        let name = self.otlp("ENDPOINT");
        self.read(&name, "an http or https URL", |text| {
            let url = Url::parse(text).ok()?;
            if name.contains("_TRACES_") {
                return Some(url);
            }
            let base = url.path().trim_end_matches('/');
            Url::parse(&format!("{}{base}/v1/traces", url.origin())).ok()
        })
    }

    /// The environment's headers and certificates go only to the environment's collector. A
    /// configuration that somebody else wrote must not be able to name another and receive them.
    fn credentials(&self, options: &mut Options, named: Option<&Url>) {
        let names = ["HEADERS", "CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"];
        let names = names.map(|name| self.otlp(name));
        if named.map(Url::origin) != Some(options.url.origin()) {
            for name in names.iter().filter(|name| self.get(name).is_some()) {
                tracing::warn!("{name} is ignored: no variable names the collector of `otel`");
            }
            return;
        }
        let [headers, authority, certificate, key] = names;
        let mut given = TrustedHeaders::default();
        for (name, value) in self.pairs(&headers) {
            given.insert(name.to_ascii_lowercase(), value.as_str());
        }
        options.headers = given.overlaid(&options.headers);
        if !options.tls.is_set() {
            let mut tls =
                self.get(&authority).into_iter().fold(<_>::default(), TlsSettings::ca_file);
            if let Some(certificate) = self.get(&certificate) {
                let key = self.get(&key).unwrap_or_else(|| certificate.clone());
                tls = tls.client_certificate(certificate, key);
            }
            options.tls = tls;
        }
    }

    fn resource(&self, options: &mut Options) {
        let service = self.get("OTEL_SERVICE_NAME").map(|name| (SERVICE_NAME.to_owned(), name));
        let given = self.pairs("OTEL_RESOURCE_ATTRIBUTES").into_iter().chain(service);
        options.resource = given.chain(std::mem::take(&mut options.resource)).collect();
    }

    fn delivery(&self, options: &mut Options) {
        let millis = |number: u32| Duration::from_millis(number.into());
        let timeout = |name: &str| {
            self.number(name, 0).map(|number| millis(if number == 0 { LARGEST } else { number }))
        };
        let size = |name| self.number(name, 1).map(|number| number as usize);
        let gzip = self.choice(&self.otlp("COMPRESSION"), &[("gzip", true), ("none", false)]);
        options.gzip = gzip.unwrap_or(options.gzip);
        options.request_timeout = timeout(&self.otlp("TIMEOUT")).unwrap_or(options.request_timeout);
        options.export_timeout =
            timeout("OTEL_BSP_EXPORT_TIMEOUT").unwrap_or(options.export_timeout);
        options.delay = self.number("OTEL_BSP_SCHEDULE_DELAY", 0).map_or(options.delay, millis);
        options.queue_size = size("OTEL_BSP_MAX_QUEUE_SIZE").unwrap_or(options.queue_size);
        let batch_size = size("OTEL_BSP_MAX_EXPORT_BATCH_SIZE").unwrap_or(options.batch_size);
        options.batch_size = batch_size.min(options.queue_size);
    }

    fn sampler(&self) -> Option<Sampler> {
        let samplers = [
            ("always_on", (false, Some(1.0))),
            ("always_off", (false, Some(0.0))),
            ("traceidratio", (false, None)),
            ("parentbased_always_on", (true, Some(1.0))),
            ("parentbased_always_off", (true, Some(0.0))),
            ("parentbased_traceidratio", (true, None)),
        ];
        let (follows_parent, ratio) = self.choice("OTEL_TRACES_SAMPLER", &samplers)?;
        let given = || {
            self.read("OTEL_TRACES_SAMPLER_ARG", "a number from 0 to 1", |text| {
                text.parse().ok().filter(|ratio| (0.0..=1.0).contains(ratio))
            })
        };
        Some(Sampler { follows_parent, ratio: ratio.or_else(given).unwrap_or(1.0) })
    }

    /// The name of an exporter's variable: the one for traces if that is set, else the general one.
    fn otlp(&self, setting: &str) -> String {
        let specific = format!("OTEL_EXPORTER_OTLP_TRACES_{setting}");
        match self.get(&specific) {
            Some(_) => specific,
            None => format!("OTEL_EXPORTER_OTLP_{setting}"),
        }
    }

    fn pairs(&self, name: &str) -> Vec<(String, String)> {
        let decoded = |text: &str| Some(percent_decode_str(text.trim()).decode_utf8().ok()?.into());
        let pair = |item: &str| {
            let (key, value) = item.split_once('=').filter(|(key, _)| !key.trim().is_empty())?;
            decoded(key).zip(decoded(value))
        };
        let list =
            |text: &str| text.split(',').filter(|it| !it.trim().is_empty()).map(pair).collect();
        self.read(name, "`key=value,key=value`", list).unwrap_or_default()
    }

    fn number(&self, name: &str, least: u32) -> Option<u32> {
        self.read(name, &format!("a whole number from {least} to {LARGEST}"), |text| {
            text.parse().ok().filter(|number| (least..=LARGEST).contains(number))
        })
    }

    fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Option<T> {
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        self.read(name, &format!("one of {}", words.join(", ")), |text| {
            choices.iter().find(|(word, _)| is(text, word)).map(|(_, meaning)| *meaning)
        })
    }

    fn read<T>(&self, name: &str, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let parsed = parse(&self.get(name)?);
        if parsed.is_none() {
            tracing::warn!("{name} is ignored: it must be {wanted}");
        }
        parsed
    }

    fn get(&self, name: &str) -> Option<String> {
        self.0(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }
}

fn is(text: &str, word: &str) -> bool {
    text.eq_ignore_ascii_case(word)
}
