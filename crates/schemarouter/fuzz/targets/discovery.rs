//! The Google Discovery compiler.
#![cfg_attr(fuzzing, no_main)]

use sr_discovery::{Options, compile};

sr_fuzz::document_target!(|document| {
    sr_fuzz::exercise(compile("api", &document, &Options::default()))
});
