//! Configurations that leak, smuggle or come from somebody else.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "helpers of tests")]

mod console;
mod locks;
mod named_secrets;
mod reloads;
mod secrets;
mod site;
mod trust;

use sr_config::ConfigFile;

fn file(path: &str, text: &str) -> ConfigFile {
    ConfigFile::parse(path.as_ref(), text.as_bytes()).unwrap()
}
