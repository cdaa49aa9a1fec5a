//! The OpenRPC compiler.
#![cfg_attr(fuzzing, no_main)]

use sr_model::Limits;
use sr_resolve::Bundle;

sr_fuzz::document_target!(|document| {
    sr_fuzz::exercise(sr_openrpc::compile("api", &Bundle::local(document), &Limits::STRICT))
});
