//! The compiler of `tools/list` results.
#![cfg_attr(fuzzing, no_main)]

sr_fuzz::document_target!(|document| sr_fuzz::exercise(sr_mcp::compile("api", &document)));
