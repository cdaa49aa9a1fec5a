//! The input maps paths to documents, of which `/root.json` is the first.
#![cfg_attr(fuzzing, no_main)]

use sr_model::{Limits, Result, Url};
use sr_resolve::{Bundler, Dialect, Document, Location, SchemaCompiler};

sr_fuzz::document_target!(check);

fn check(input: Document) -> Result<()> {
    let (files, first) = (input.root(), Url::parse("https://api.example/root.json")?);
    let root = Document::from_value("root.json", files[first.path()].clone());
    let mut bundler = Bundler::new(root, &Location::Url(first.clone()), &Limits::STRICT)?;
    while let Some(next) = bundler.next_document()? {
        let Location::Url(url) = &next else { panic!("a document on the web names a file") };
        assert_eq!(url.origin(), first.origin());
        bundler.supply(&next, files[url.path()].to_string().as_bytes())?;
    }
    let bundle = bundler.finish()?;
    let mut compiler = SchemaCompiler::new(&bundle, Dialect::Draft2020);
    let _schema = compiler.compile(&bundle.root());
    let _definitions = compiler.finish();
    Ok(())
}
