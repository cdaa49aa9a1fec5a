//! The OpenAPI compiler.
#![cfg_attr(fuzzing, no_main)]

use sr_openapi::{Options, compile};
use sr_resolve::Bundle;

sr_fuzz::document_target!(|document| {
    sr_fuzz::exercise(compile("api", &Bundle::local(document), &Options::default()))
});
