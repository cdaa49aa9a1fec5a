//! Reading and editing configurations.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod adding;
mod protocols;
mod reading;

use sr_config::ConfigFile;

fn file(text: &str) -> ConfigFile {
    ConfigFile::parse("conf/schemarouter.yaml".as_ref(), text.as_bytes()).unwrap()
}
