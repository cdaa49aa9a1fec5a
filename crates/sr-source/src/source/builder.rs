//! The methods that set a [`Source`] up from code. Each is named after its setting.

use std::path::PathBuf;
use std::time::Duration;

use sr_model::{LimitSettings, Result, Url};
use sr_policy::Pin;
use sr_ports::ToolOptions;
use sr_ports::options::{Retry, WatchOptions};
use sr_schema::ResponseMode;
use sr_transport::{Auth, Network, ProxySettings, Secret, TlsSettings};

use crate::{NestedParams, PrincipalCredentials, Source, SourceSettings};

impl<P: Default> Source<P> {
    /// A source whose document or server is at a URL.
    pub fn url(name: impl Into<String>, url: impl AsRef<str>) -> Self {
        Self::named(name).checked(Url::parse(url.as_ref()), |s, url| s.url = Some(url))
    }

    /// A source whose document is a local file. Calls need a [`base_url`](Self::base_url).
    pub fn file(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self::named(name).configure(|s| s.file = Some(path.into()))
    }

    /// A source whose document is in memory. Calls need a [`base_url`](Self::base_url).
    pub fn text(name: impl Into<String>, document: impl Into<String>) -> Self {
        Self::named(name).configure(|s| s.text = Some(document.into().into()))
    }

    /// A source that is served by a program, given with its arguments.
    pub fn command(name: impl Into<String>, words: impl IntoIterator<Item: Into<Secret>>) -> Self {
        Self::named(name)
            .configure(|s| s.command = Some(words.into_iter().map(Into::into).collect()))
    }

    fn named(name: impl Into<String>) -> Self {
        Self::new(SourceSettings { name: name.into(), ..SourceSettings::default() }, P::default())
    }
}

/// Reading the source.
impl<P> Source<P> {
    /// Names the protocol instead of having it detected.
    pub fn kind(self, kind: impl Into<String>) -> Self {
        self.configure(|s| s.kind = Some(kind.into()))
    }

    /// Gives it a setting that only its protocol knows.
    pub fn own_setting(self, key: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
        self.configure(|s| s.own.extend([(key.into(), value.into())]))
    }

    /// Sends a header with requests for documents, and never with calls.
    pub fn schema_header(self, name: impl Into<String>, value: impl Into<Secret>) -> Self {
        self.configure(|s| s.schema_headers.insert(name, value))
    }

    /// Follows references to documents on the same origin, or in the same folder tree.
    pub fn external_refs(self, on: bool) -> Self {
        self.configure(|s| s.external_refs = on)
    }

    /// Lets a file's references reach this folder's tree, instead of only the file's own.
    pub fn ref_root(self, folder: impl Into<PathBuf>) -> Self {
        self.configure(|s| s.ref_root = Some(folder.into()))
    }

    /// Reads common slips in the document as its publisher meant them. Replies that break their
    /// schema then come with warnings, unless [`responses`](Self::responses) says otherwise.
    pub fn lenient(self, on: bool) -> Self {
        let given = self.responses_given;
        let mut source = self.configure(|s| {
            s.lenient = on;
            if !given {
                s.options.responses = if on { ResponseMode::Warn } else { ResponseMode::default() };
            }
        });
        source.responses_given = given;
        source
    }

    /// Applies an OpenAPI Overlay file to the document, after those given earlier.
    pub fn overlay(self, path: impl Into<PathBuf>) -> Self {
        self.configure(|s| s.overlays.push(path.into()))
    }

    /// Picks a [`Profile`](sr_model::Profile), or sets single limits.
    pub fn limits(self, limits: impl Into<LimitSettings>) -> Self {
        self.configure(|s| s.limits = limits.into())
    }

    /// Gives the source's program an environment variable.
    pub fn env(self, name: impl Into<String>, value: impl Into<Secret>) -> Self {
        self.configure(|s| s.env.extend([(name.into(), value.into())]))
    }

    /// Says how nested values are sent in a query or form.
    pub fn nested_params(self, style: NestedParams) -> Self {
        self.configure(|s| s.nested_params = style)
    }

    /// Lets parameters marked `allowReserved` be sent.
    pub fn allow_reserved(self, on: bool) -> Self {
        self.configure(|s| s.allow_reserved = on)
    }
}

/// Destination and credentials.
impl<P> Source<P> {
    /// Approves the destination of calls, in place of every server that the document declares.
    pub fn base_url(self, url: impl AsRef<str>) -> Self {
        self.checked(Url::parse(url.as_ref()), |s, url| s.base_url = Some(url))
    }

    /// Lets reads follow a redirect to this origin, which gets no credentials.
    pub fn follow_redirects(self, origin: impl AsRef<str>) -> Self {
        self.checked(Url::parse(origin.as_ref()), |s, url| s.follow_redirects.push(url))
    }

    /// Sends a header with calls, and never with requests for documents.
    pub fn trusted_header(self, name: impl Into<String>, value: impl Into<Secret>) -> Self {
        self.configure(|s| s.trusted_headers.insert(name, value))
    }

    /// Authenticates calls.
    pub fn auth(self, auth: Auth) -> Self {
        self.configure(|s| s.auth = auth)
    }

    /// Adds credentials for some principals. Once there are any, other callers are refused.
    pub fn credentials_for(self, credentials: PrincipalCredentials) -> Self {
        self.configure(|s| s.credentials_by_principal.push(credentials))
    }

    /// Masks a further value wherever the upstream echoes it.
    pub fn secret(self, value: impl Into<Secret>) -> Self {
        self.configure(|s| s.secrets.push(value.into()))
    }

    /// Sets the deadline of each request.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.configure(|s| s.timeout = Some(timeout))
    }

    /// Restricts the class of addresses that may be reached.
    pub fn network(self, network: Network) -> Self {
        self.configure(|s| s.network = network)
    }

    /// Allows only these hosts: names, `*.DOMAIN`, addresses or ranges.
    pub fn allowed_hosts(self, hosts: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let hosts: Result<_> = hosts.into_iter().map(|host| host.as_ref().parse()).collect();
        self.checked(hosts, |s, hosts| s.allowed_hosts = Some(hosts))
    }

    /// Adds an authority or a client certificate.
    pub fn tls(self, tls: TlsSettings) -> Self {
        self.configure(|s| s.tls = tls)
    }

    /// Chooses a proxy, or none.
    pub fn proxy(self, proxy: ProxySettings) -> Self {
        self.configure(|s| s.proxy = proxy)
    }
}

/// What the router applies. [`Source::configure`] reaches the rest of [`ToolOptions`].
impl<P> Source<P> {
    /// Replaces all the options at once.
    pub fn with_options(self, options: ToolOptions) -> Self {
        self.configure(|s| s.options = options)
    }

    /// Keeps only the endpoints whose names match one of the globs given so.
    pub fn include(self, glob: impl Into<String>) -> Self {
        self.configure(|s| s.options.include.push(glob.into()))
    }

    /// Leaves out the endpoints whose names match.
    pub fn exclude(self, glob: impl Into<String>) -> Self {
        self.configure(|s| s.options.exclude.push(glob.into()))
    }

    /// Vouches that the unclassified endpoints whose names match only read.
    pub fn read_only(self, glob: impl Into<String>) -> Self {
        self.configure(|s| s.options.read_only.push(glob.into()))
    }

    /// Fixes an argument, which callers can then neither see nor set.
    pub fn pin(self, argument: impl Into<String>, pin: Pin) -> Self {
        self.configure(|s| s.options.pin.extend([(argument.into(), pin)]))
    }

    /// Hides an output field from everybody.
    pub fn hide(self, field: impl Into<String>) -> Self {
        self.configure(|s| s.options.hide.push(field.into()))
    }

    /// Says what a result that violates its schema leads to.
    pub fn responses(mut self, mode: ResponseMode) -> Self {
        self.responses_given = true;
        self.configure(|s| s.options.responses = mode)
    }

    /// Repeats attempts that fail for a passing reason.
    pub fn retry(self, retry: Retry) -> Self {
        self.configure(|s| s.options.retry = retry)
    }

    /// Refreshes the source on an interval.
    pub fn watch(self, watch: WatchOptions) -> Self {
        self.configure(|s| s.options.watch = Some(watch))
    }
}
