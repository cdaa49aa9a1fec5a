//! The `secrets` section: values for `${NAME}` that come from a file or a command.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{sync::mpsc, thread};

use serde::Deserialize;
use serde_json::Value;
use sr_model::{Result, text::pointer_token};

use crate::variables::{self, Expander};
use crate::{decode::Decoder, invalid_config};

const MAX_BYTES: u64 = 64 << 10;
/// Long enough for a person to unlock a password manager.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);

/// The values of one reading of a configuration. Each secret is read when it is first used, once.
pub(crate) struct Values<'a, F> {
    environment: F,
    declared: HashMap<String, Value>,
    folder: &'a Path,
    read: RefCell<HashMap<String, Result<String>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Origin {
    file: Option<PathBuf>,
    command: Option<Vec<String>>,
}

impl<'a, F: Fn(&str) -> Option<String>> Values<'a, F> {
    /// Checks the section, and reads nothing yet. Paths start from `folder`.
    pub(crate) fn new(decoder: &Decoder, folder: &'a Path, environment: F) -> Result<Self> {
        let section = decoder.document.root().get("secrets").cloned().unwrap_or_default();
        let declared: Option<HashMap<String, Value>> = decoder.decode("/secrets", section)?;
        let declared = declared.unwrap_or_default();
        for (name, entry) in &declared {
            let pointer = format!("/secrets/{}", pointer_token(name));
            let Origin { file, command } = decoder.decode(&pointer, entry.clone())?;
            let problem = if variables::reference(name) != format!("${{{name}}}") {
                "a name has only letters, digits and `_`"
            } else if file.is_some() == command.is_some_and(|words| !words.is_empty()) {
                "a secret needs exactly one of `file` and `command`"
            } else {
                continue;
            };
            return Err(decoder.error_at(&pointer, invalid_config(problem)));
        }
        Ok(Self { environment, declared, folder, read: RefCell::default() })
    }

    /// A declared secret, or else the environment's variable.
    pub(crate) fn get(&self, name: &str) -> Result<String> {
        let Some(entry) = self.declared.get(name) else {
            return variables::from(&self.environment)(name);
        };
        let read =
            || self.fetch(entry.clone()).map_err(|it| it.context(format!("the secret `{name}`")));
        self.read.borrow_mut().entry(name.to_owned()).or_insert_with(read).clone()
    }

    /// The files of all declared secrets, used or not, with their variables substituted.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let file = |entry: &Value| {
            let mut path = entry.get("file")?.clone();
            let variable = variables::from(&self.environment);
            Expander { variable, expansions: Vec::new() }.expand(&mut path, "").ok()?;
            Some(self.folder.join(path.as_str().filter(|it| !it.is_empty())?))
        };
        self.declared.values().filter_map(file).collect()
    }

    fn fetch(&self, mut entry: Value) -> Result<String> {
        let variable = variables::from(&self.environment);
        Expander { variable, expansions: Vec::new() }.expand(&mut entry, "").map_err(|it| it.1)?;
        let origin =
            serde_json::from_value(entry).map_err(|_| invalid_config("it is malformed"))?;
        let bytes = match origin {
            Origin { file: Some(file), .. } => {
                File::open(self.folder.join(file)).and_then(bounded).map_err(|cause| {
                    invalid_config(format!("its file cannot be read: {cause}")).with_source(cause)
                })
            }
            Origin { command, .. } => {
                output(&command.unwrap_or_default(), self.folder).map_err(|cause| {
                    invalid_config(format!("its command failed: {cause}")).with_source(cause)
                })
            }
        };
        let text = String::from_utf8(bytes?).map_err(|_| invalid_config("it is not UTF-8 text"))?;
        match text.trim_start_matches('\u{feff}').trim() {
            "" => Err(invalid_config("it is empty")),
            secret => Ok(secret.to_owned()),
        }
    }
}

fn bounded(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match input.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 {
        ..=MAX_BYTES => Ok(bytes),
        _ => Err(io::Error::other("a secret has at most 64 KiB")),
    }
}

/// What a program prints. It shares this process's stderr, for its prompts and errors, but not its
/// stdin, on which a host may be speaking MCP.
fn output(words: &[String], folder: &Path) -> io::Result<Vec<u8>> {
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let folder = std::path::absolute(Path::new(".").join(folder))?;
    let is_path = program.contains(std::path::is_separator);
    let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
    command.args(arguments).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped());
    let (mut child, deadline) = (command.spawn()?, Instant::now() + COMMAND_TIMEOUT);
    let (stdout, (sender, receiver)) = (child.stdout.take(), mpsc::channel());
    thread::spawn(move || stdout.map(|stdout| sender.send(bounded(stdout))));
    let late = || io::Error::other(format!("it did not end within {COMMAND_TIMEOUT:?}"));
    let mut finish = || {
        let bytes = receiver.recv_timeout(COMMAND_TIMEOUT).map_err(|_| late())??;
        loop {
            match child.try_wait()? {
                Some(status) if status.success() => return Ok(bytes),
                Some(status) => return Err(io::Error::other(status.to_string())),
                None if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                None => return Err(late()),
            }
        }
    };
    finish().inspect_err(|_| _ = child.kill().and_then(|()| child.wait()))
}
