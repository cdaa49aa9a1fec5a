//! The proof that a call fits its contract.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde_json::{Map, Value};
use sr_model::{Endpoint, Location, ParameterSpec, RequestPreview, names};

use crate::SentFile;
use crate::field_arguments::ByField;

/// A call whose arguments, pins included, satisfy its endpoint's input schema.
///
/// Only [`Validators::validate_call`](crate::Validators::validate_call) makes one, and it can be
/// neither changed nor copied:
///
/// ```compile_fail
/// fn copy(call: &sr_schema::ValidCall) -> sr_schema::ValidCall {
///     Clone::clone(call)
/// }
/// ```
#[must_use]
pub struct ValidCall {
    pub(crate) endpoint: Endpoint,
    pub(crate) arguments: Arc<Map<String, Value>>,
    pub(crate) pinned: Vec<String>,
    pub(crate) fields: Vec<String>,
    pub(crate) files: Vec<SentFile>,
    pub(crate) field_arguments: ByField,
    /// The names of all the source's pins, if the endpoint sends its selection.
    pub(crate) pin_names: Vec<String>,
}

/// A view of a [`ValidCall`] that another thread can keep. It only lends the call, so it is no
/// second proof.
#[derive(Debug)]
pub struct SharedCall(ValidCall);

impl Deref for SharedCall {
    type Target = ValidCall;

    fn deref(&self) -> &ValidCall {
        &self.0
    }
}

impl ValidCall {
    /// A view of it for another thread. The arguments are not copied.
    pub fn share(&self) -> SharedCall {
        SharedCall(Self {
            endpoint: self.endpoint.clone(),
            arguments: Arc::clone(&self.arguments),
            pinned: self.pinned.clone(),
            fields: self.fields.clone(),
            files: self.files.clone(),
            field_arguments: self.field_arguments.clone(),
            pin_names: self.pin_names.clone(),
        })
    }

    /// The contract that the arguments satisfy.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Everything to send, by logical name: the caller's arguments in their order, then the pins.
    pub fn arguments(&self) -> &Map<String, Value> {
        &self.arguments
    }

    /// The logical names of the arguments that pins supplied.
    pub fn pinned(&self) -> &[String] {
        &self.pinned
    }

    /// The field ids that the caller asked for; none means everything.
    ///
    /// [`Selection::new`](crate::Selection::new) checks them, once policy has allowed the call.
    pub fn fields(&self) -> &[String] {
        &self.fields
    }

    /// The valid arguments, pins included, of the fields that the call names and of those on the
    /// way to them, by field id.
    pub fn field_arguments(&self) -> &BTreeMap<String, Map<String, Value>> {
        &self.field_arguments
    }

    /// Whether a pin fixes the arguments of fields that are called `name`. Such a field must not
    /// be asked for without it.
    pub fn pins_field_argument(&self, name: &str) -> bool {
        self.pin_names.iter().any(|pin| names::same(pin, name))
    }

    /// Whether an argument of a field, which has this `schema`, holds a pinned name inside it.
    pub fn pins_member_of(&self, schema: &Value) -> bool {
        self.pin_names.iter().any(|pin| {
            let holder = ParameterSpec::new("", Location::Variable, schema.clone());
            crate::pins::declares(&self.endpoint, &holder, pin)
        })
    }

    /// The file values that the caller gave.
    pub fn files(&self) -> &[SentFile] {
        &self.files
    }

    /// The file whose content is `value`, which must be borrowed from [`ValidCall::arguments`].
    pub fn file_at(&self, value: &Value) -> Option<&SentFile> {
        let holds =
            |it: &&SentFile| it.at.get(&self.arguments).is_some_and(|it| std::ptr::eq(it, value));
        self.files.iter().find(holds)
    }

    /// The caller's arguments for people to read: each file is its name, size and digest.
    pub fn shown_arguments(&self) -> Map<String, Value> {
        let given = self.arguments.iter().filter(|(name, _)| !self.pinned.contains(name));
        let mut shown = given.map(|(name, value)| (name.clone(), value.clone())).collect();
        self.files.iter().for_each(|file| file.at.set(&mut shown, file.summary.clone()));
        shown
    }

    /// If the call has files, puts the arguments that make up the body in the place of its bytes.
    pub fn without_file_content(&self, mut preview: RequestPreview) -> RequestPreview {
        if self.files.is_empty() {
            return preview;
        }
        let (mut shown, mut members) = (self.shown_arguments(), Map::new());
        let given =
            self.endpoint.parameters.iter().filter(|it| self.arguments.contains_key(&it.name));
        for parameter in
            given.filter(|it| it.location.is_body() || it.location == Location::Argument)
        {
            // The preview masked what is secret in a pin, and this cannot.
            let value = shown.shift_remove(&parameter.name).unwrap_or_else(|| "(pinned)".into());
            if parameter.location == Location::Body {
                preview.body = value;
            } else {
                members.insert(parameter.wire_name.clone(), value);
            }
        }
        if !members.is_empty() {
            preview.body = members.into();
        }
        preview
    }
}

/// Leaves out the arguments, which may be confidential.
impl fmt::Debug for ValidCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ValidCall({})", self.endpoint.route())
    }
}
