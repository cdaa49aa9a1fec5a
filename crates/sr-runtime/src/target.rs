//! The checks of a call that involve no waiting, shared by calls, dry runs and listings.

use serde_json::{Map, Value};
use sr_model::{Call, Endpoint, Error, ErrorCode, Fingerprint, Result};
use sr_policy::{Basis, Decision, Pin, Principal, RoutePolicy, Ruling};
use sr_ports::Invoker;
use sr_schema::{Deadline, Hidden, Selection, ValidCall};

use crate::entry::Entry;
use crate::registry::Registry;

/// One endpoint in one snapshot of the registry.
pub(crate) struct Target<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) entry: &'a Entry,
    pub(crate) endpoint: Endpoint,
    pub(crate) rules: &'a RoutePolicy,
}

impl Target<'_> {
    pub(crate) fn invoker(&self) -> &dyn Invoker {
        &**self.entry.binding.invoker()
    }

    pub(crate) fn is_visible(&self, principal: Option<&Principal>) -> bool {
        self.rules.view(principal).is_some()
    }

    pub(crate) fn is_suspended(&self) -> bool {
        self.entry.suspended().contains(&self.endpoint.name)
    }

    /// What the source hides from everybody and access rules hide from this principal.
    pub(crate) fn hidden(&self, principal: Option<&Principal>) -> Hidden {
        let from_all = &self.entry.contract.hidden;
        match self.rules.view(principal) {
            Some(ids) if !ids.is_empty() => from_all.union(&Hidden::new(ids)),
            _ => from_all.clone(),
        }
    }

    /// The source's pins. Only those that this endpoint takes need a value. One that a field may
    /// take is null if it has none, which stops only the calls that ask for that field.
    pub(crate) fn pins(&self, principal: Option<&Principal>) -> Result<Map<String, Value>> {
        let for_fields =
            |pin: &Pin| self.endpoint.field_arguments().and_then(|_| pin.resolve(principal).ok());
        let all = self.entry.options().pin.iter();
        let names = all.map(|(name, pin)| Ok((name.clone(), for_fields(pin).unwrap_or_default())));
        let taken = self.entry.pins_of(&self.endpoint);
        names.chain(taken.map(|(name, pin)| Ok((name.clone(), pin.resolve(principal)?)))).collect()
    }

    /// The most that any arguments could earn.
    pub(crate) fn best_case(&self, principal: Option<&Principal>) -> Decision {
        match self.pins(principal) {
            _ if self.invoker().serves(principal).is_err() => Decision::denial(Basis::Credentials),
            Ok(_) if self.check_pin_reach().is_err() => Decision::denial(Basis::PinOutOfReach),
            Ok(_) => self.rules.best_case(principal),
            Err(_) => Decision::denial(Basis::Pin),
        }
    }

    /// Refuses a call that was made for another contract, or whose contract is in doubt.
    pub(crate) fn check_current(&self, expected: Option<Fingerprint>) -> Result<()> {
        if self.is_suspended() {
            return Err(self
                .stale("is suspended, because its source now defines it differently")
                .with_help("review the change with `schemarouter diff`, then `accept` it"));
        }
        if expected.is_some_and(|expected| expected != self.endpoint.fingerprint()) {
            return Err(self.stale("has changed since this call was planned"));
        }
        Ok(())
    }

    /// Validates the call with its pins, and asks the rules.
    pub(crate) fn judge(
        &self,
        call: Call,
        principal: Option<&Principal>,
        deadline: &Deadline,
    ) -> Result<Ruling> {
        self.check_current(call.fingerprint)?;
        let chosen = self.with_content_type(call.content_type.as_deref())?;
        let pins = chosen.pins(principal)?;
        if self.endpoint.sends_selection {
            sr_schema::check_named_fields(&self.endpoint, &call, &self.hidden(principal))?;
        }
        let validators = &self.entry.contract.validators;
        let valid = validators.validate_call_by(
            &chosen.endpoint,
            call.arguments,
            &pins,
            call.fields,
            deadline,
        )?;
        let ruling = self.rules.judge(valid, principal);
        match self.reaches_guarded_sibling(ruling.call().arguments(), principal) {
            true => Ok(ruling.deny(Basis::OtherOperation)),
            false => Ok(ruling),
        }
    }

    /// What [`Target::judge`] would decide about these arguments of one variant, pins included.
    pub(crate) fn decide(
        &self,
        variant: &Endpoint,
        arguments: &Map<String, Value>,
        principal: Option<&Principal>,
    ) -> Decision {
        let decision = self.rules.decide_for(variant, arguments, principal);
        match !decision.is_denial() && self.reaches_guarded_sibling(arguments, principal) {
            true => Decision::denial(Basis::OtherOperation),
            false => decision,
        }
    }

    /// Refuses an endpoint that a pin makes uncallable, whichever body is chosen.
    pub(crate) fn check_pin_reach(&self) -> Result<()> {
        let check = |variant| sr_schema::check_pin_reach(&variant, self.entry.options().pin.keys());
        let Err(error) = check(self.endpoint.clone()) else { return Ok(()) };
        self.endpoint.variants().skip(1).map(check).find(Result::is_ok).unwrap_or(Err(error))
    }

    /// The same target with the body that the caller chose, if any.
    pub(crate) fn with_content_type(&self, media_type: Option<&str>) -> Result<Self> {
        let endpoint = match media_type {
            Some(media_type) => self.endpoint.with_content_type(media_type)?,
            None => self.endpoint.clone(),
        };
        Ok(Self { endpoint, ..*self })
    }

    /// Checks a permitted call's fields, and that it has somewhere to go.
    pub(crate) fn select(&self, call: &ValidCall, hidden: &Hidden) -> Result<Selection> {
        let selection = Selection::new(&self.endpoint, call.fields(), hidden)?;
        self.invoker().ready(&self.endpoint)?;
        Ok(selection)
    }

    /// Whether a call that was checked against `earlier` means the same here.
    pub(crate) fn continues(&self, earlier: &Self, principal: Option<&Principal>) -> bool {
        let (now, then) = (self.entry, earlier.entry);
        self.endpoint.full_fingerprint() == earlier.endpoint.full_fingerprint()
            && now.binding.digests() == then.binding.digests()
            && now.pins_of(&self.endpoint).eq(then.pins_of(&earlier.endpoint))
            && (!self.endpoint.sends_selection || now.options().pin == then.options().pin)
            && now.options().hide == then.options().hide
            && self.rules.view(principal) == earlier.rules.view(principal)
    }

    pub(crate) fn stale(&self, what: &str) -> Error {
        Error::new(ErrorCode::StaleContract, format!("`{}` {what}", self.endpoint.route()))
            .with_help("describe it again, and make a new call")
    }
}
