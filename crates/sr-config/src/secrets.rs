//! Guesses which of the values that somebody typed are credentials.

use std::path::Path;

/// Whether the name of an option or a query parameter says that its value is a credential.
pub(crate) fn is_secret_label(label: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "auth",
        "authorization",
        "bearer",
        "cookie",
        "credentials",
        "key",
        "pass",
        "password",
        "pat",
        "secret",
        "sig",
        "signature",
        "token",
    ];
    let label = label.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| label.ends_with(ending))
}

/// Whether a text has the long run of mixed letters and digits that tokens have and names lack.
pub(crate) fn looks_generated(text: &str) -> bool {
    const SHORTEST: usize = 16;
    text.replace('-', "").split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        run.len() >= SHORTEST && digits >= 3 && digits < run.len()
    })
}

/// Whether an environment variable is plainly no secret, as `LOG_LEVEL=debug` is. In doubt it is one.
pub(crate) fn is_plain_variable(name: &str, value: &str) -> bool {
    const PARTS: &[&str] =
        &["auth", "cred", "hook", "key", "pass", "phrase", "private", "secret", "session", "token"];
    const WORDS: &[&str] = &["code", "dsn", "jwt", "otp", "pin", "pw", "pwd", "salt", "seed"];
    let name = name.to_ascii_lowercase();
    let is_secret_name = PARTS.iter().any(|part| name.contains(part))
        || name.split(['_', '-']).any(|word| WORDS.contains(&word) || is_secret_label(word));
    let is_local_path = value.starts_with('/') && Path::new(value).exists();
    let mut runs = value.split(|c| "-_./:,~*\\".contains(c));
    !is_secret_name && (is_local_path || (runs.all(is_ordinary) && !looks_generated(value)))
}

/// A word, a small number, or something as short as `v1` and `utf8`.
fn is_ordinary(run: &str) -> bool {
    let is_one_case = run.chars().skip(1).all(char::is_lowercase) || run.to_uppercase() == run;
    match run.chars().count() {
        _ if !run.chars().all(char::is_alphanumeric) => false,
        ..=4 => true,
        5 if run.bytes().all(|byte| byte.is_ascii_digit()) => true,
        length => length < 16 && is_one_case && run.chars().all(char::is_alphabetic),
    }
}
