//! Stands for `jwt.rs` in a build without the feature `jwt`.

use serde_json::Value;
use sr_model::Result;
use sr_runtime::Principal;

use super::Rejection;
use crate::{JwtSettings, invalid_config};

pub(super) enum Verifier {}

impl Verifier {
    pub(super) fn new(_: &JwtSettings) -> Result<Self> {
        Err(invalid_config("`jwt` needs a build with the feature `jwt`"))
    }

    pub(super) fn keep_keys_of(&self, _: &Self) {
        match *self {}
    }

    pub(super) async fn claims(&self, _: &str) -> Result<Value, Rejection> {
        match *self {}
    }

    pub(super) fn reaches_issuer(&self) -> Option<bool> {
        match *self {}
    }

    pub(super) async fn refresh_keys(&self) {
        match *self {}
    }

    pub(super) fn has_keys(&self) -> bool {
        match *self {}
    }

    pub(super) async fn principal(&self, _: &str) -> Result<Principal, Rejection> {
        match *self {}
    }
}
