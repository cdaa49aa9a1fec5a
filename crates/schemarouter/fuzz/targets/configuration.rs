//! Reading and editing a configuration. Nothing is imported, so nothing is fetched or started.
#![cfg_attr(fuzzing, no_main)]

use sr_config::{ConfigFile, SourceEntry};
use sr_model::Result;
use sr_resolve::Document;

sr_fuzz::document_target!(check);

const SECRET: &str = "canary-5f1c9e07";

fn check(input: Document) -> Result<()> {
    let file = ConfigFile::parse("absent/schemarouter.yaml".as_ref(), input.text().as_bytes())?;
    let _privileges = file.privileges();
    if let Err(error) = file.resolve(|_| Some(SECRET.to_owned())) {
        let said = format!("{error} {:?}", error.help());
        assert!(!said.contains(SECRET) || input.text().contains(SECRET), "{said}");
    }
    file.with_source(&SourceEntry::new("added")?.set("file", "api.yaml")).map(drop)
}
