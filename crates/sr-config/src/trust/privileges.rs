//! What a configuration would do that the user should know before trusting it.

use serde_json::Value;

use crate::{ConfigFile, plugins, variables};

/// The keys of a source that need trust, and what each does.
const SOURCE_KEYS: &[(&str, &str)] = &[
    ("/overlays", "changes its document with overlays"),
    ("/ref_root", "reads files from the folder `ref_root`"),
    ("/follow_redirects", "follows redirects to other origins"),
    ("/auth/login", "uses your login"),
    ("/auth/exchange", "sends callers' tokens to a token endpoint"),
];

/// The keys of a source that say where requests go, or loosen what its endpoints may do.
const SHOWN_KEYS: &[&str] = &[
    "url",
    "file",
    "command",
    "cwd",
    "plugin",
    "base_url",
    "proxy",
    "overlays",
    "ref_root",
    "follow_redirects",
    "read_only",
];

/// The keys of a source that say where a secret, a token or the person's browser is sent.
const LOGIN_URLS: &[&str] = &[
    "/auth/exchange/token_url",
    "/auth/login/authorization_url",
    "/auth/login/device_authorization_url",
    "/auth/login/issuer",
    "/auth/login/revocation_url",
    "/auth/login/token_url",
    "/auth/oauth/token_url",
];

impl ConfigFile {
    /// What using it would do that needs the user's trust, a sentence each.
    ///
    /// They may appear in errors, so they name a command's program and not its arguments.
    pub fn privileges(&self) -> Vec<String> {
        let mut all = Vec::new();
        for (name, source) in self.sources() {
            if let Some(command) = source.get("command") {
                all.push(format!("source `{name}` starts {}", command.get(0).unwrap_or(command)));
            }
            let holders = source.get("credentials_by_principal").and_then(Value::as_array);
            let places = || holders.into_iter().flatten().chain([source]);
            let used = SOURCE_KEYS.iter().filter(|(key, _)| places().any(|it| is_set(it, key)));
            all.extend(used.map(|(_, does)| format!("source `{name}` {does}")));
        }
        if is_set(self.root(), "/local_files") {
            all.push("lets callers use the folders of `local_files`".to_owned());
        }
        if is_set(self.root(), "/console") {
            all.push("lets people sign in to the `console`, and approve calls there".to_owned());
        }
        if is_set(self.root(), "/webhook") {
            all.push("announces parked calls to the `webhook`".to_owned());
        }
        all.extend(plugins::privileges(self.root()));
        for (name, secret) in self.secrets() {
            all.push(match (secret.pointer("/command/0"), secret.get("file")) {
                (Some(program), None) => format!("secret `{name}` starts {program}"),
                (None, Some(file)) => format!("secret `{name}` reads the file {file}"),
                _ => format!("secret `{name}` reads a file or starts a program"),
            });
        }
        // Inside `secrets`, every name is the environment's.
        let is_secret = |name: &str| self.secrets().any(|(secret, _)| secret == name);
        let mut names = variables::names(self.root());
        names.retain(|name| !is_secret(name));
        names.extend(self.secrets().flat_map(|(_, secret)| variables::names(secret)));
        names.sort_unstable();
        names.dedup();
        all.extend(names.iter().map(|name| format!("reads the environment variable `{name}`")));
        all
    }

    /// What the person who trusts it should read: each source's whole command, destinations and
    /// environment names, and what the policy allows. Variables stay references.
    pub fn review(&self) -> Vec<String> {
        let mut all = Vec::new();
        for (name, source) in self.sources() {
            let mut show = |what: String| all.push(format!("source `{name}` {what}"));
            for (key, value) in SHOWN_KEYS.iter().filter_map(|key| Some((key, source.get(key)?))) {
                show(format!("{key}: {}", shown(key, value)));
            }
            // A protocol's own files, such as saved operations, add to what can be called.
            let settings = source.as_object().into_iter().flatten();
            for (key, path) in settings.filter(|(key, _)| key.ends_with("_file")) {
                show(format!("{}: {path}", key.escape_debug()));
            }
            for key in LOGIN_URLS {
                source.pointer(key).into_iter().for_each(|url| show(format!("logs in at {url}")));
            }
            if let Some(env) = source.get("env").and_then(Value::as_object) {
                show(format!("sets the environment names {:?}", Vec::from_iter(env.keys())));
            }
            if is_set(source, "/amend") {
                show("has `amend`, which can mark endpoints as reads".to_owned());
            }
        }
        all.extend(self.secrets().map(|(name, origin)| format!("secret `{name}`: {origin}")));
        all.extend(self.root().get("local_files").map(|it| format!("local_files: {it}")));
        let database = self.root().pointer("/store/url").and_then(Value::as_str);
        all.extend(database.map(|url| {
            // A database's password may hold a `/` or a `?`.
            let place = url.rsplit('@').next().and_then(|rest| rest.split('?').next());
            format!("records and logins go to the database {:?}", place.unwrap_or_default())
        }));
        for key in ["sign_in/issuer", "approvers", "approve_own", "auditors"] {
            all.extend(
                self.root()
                    .pointer(&format!("/console/{key}"))
                    .map(|it| format!("console {key}: {it}")),
            );
        }
        all.extend(
            self.root()
                .get("webhook")
                .filter(|it| it.get("url").is_some_and(Value::is_string))
                .map(|it| format!("webhook: {}", shown("url", it))),
        );
        let rules = self.root().get("policy").and_then(Value::as_array).into_iter().flatten();
        let granting: Vec<_> = rules.filter(|rule| !is_set(rule, "/deny")).collect();
        let denies_reads = self.root().get("reads").is_some_and(|reads| reads == "deny");
        all.push(match (denies_reads, granting.is_empty()) {
            (true, true) => "the policy allows nothing".to_owned(),
            (true, false) => "the policy allows only:".to_owned(),
            (false, true) => "the policy allows reads only".to_owned(),
            (false, false) => "the policy allows reads, and:".to_owned(),
        });
        all.extend(granting.iter().map(|rule| format!("  {rule}")));
        all
    }

    fn secrets(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.root().get("secrets").and_then(Value::as_object).into_iter().flatten()
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.root().get("sources").and_then(Value::as_object).into_iter().flatten()
    }
}

/// A key with nothing after it counts, since that turns some things on. An empty list does not.
fn is_set(settings: &Value, pointer: &str) -> bool {
    settings.pointer(pointer).is_some_and(|value| value.as_array().is_none_or(|it| !it.is_empty()))
}

/// A URL is shown without its query and password, which may be credentials.
fn shown(key: &str, value: &Value) -> String {
    match (key, value.as_str().or(value.get("url").and_then(Value::as_str))) {
        ("url" | "base_url" | "proxy", Some(url)) => {
            let url = url.split('?').next().unwrap_or(url);
            let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
            let authority = rest.split(['/', '#', '\\']).next().unwrap_or(rest);
            let login = authority.rfind('@').map_or(0, |at| at + 1);
            let rest = rest.get(login..).unwrap_or(rest);
            format!(
                "{:?}",
                if scheme.is_empty() { rest.into() } else { [scheme, rest].join("://") }
            )
        }
        _ => value.to_string(),
    }
}
