//! One tool as the registry holds it.

use std::sync::Arc;

use sr_model::{Endpoint, Error, ErrorCode, Result, ToolSpec};
use sr_policy::{Pin, Policy};
use sr_ports::{Binding, CacheValidators, ToolOptions};
use sr_schema::{Fields, pin_covers, pin_for};

use crate::baseline::Standing;
use crate::contract::Contract;
use crate::drift::Candidate;
use crate::source::Source;

/// A contract with its binding. Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) source: Arc<Source>,
    pub(crate) contract: Arc<Contract>,
    pub(crate) binding: Binding,
    /// What makes the next refresh conditional.
    pub(crate) cached: Option<CacheValidators>,
    pub(crate) pending: Option<Arc<Candidate>>,
    pub(crate) standing: Standing,
}

impl Entry {
    /// Binds a contract, in one step with taking it.
    pub(crate) fn new(source: &Arc<Source>, contract: Contract, policy: &Policy) -> Result<Self> {
        policy.check_hidden_fields(&contract.tool, declares_field)?;
        let binding = source.bind(&contract.tool)?;
        check_binding(&binding, &contract.tool)?;
        let (source, contract) = (Arc::clone(source), Arc::new(contract));
        Ok(Self {
            source,
            contract,
            binding,
            cached: None,
            pending: None,
            standing: Standing::Confirmed,
        })
    }

    /// Keeps its contract in force while `candidate` waits to be accepted.
    pub(crate) fn holding(self, mut candidate: Candidate) -> Self {
        let is_foreign = matches!(self.standing, Standing::Foreign);
        // Another kind of contract would send another kind of request to the same place.
        if is_foreign || self.tool().kind() != candidate.imported.tool.kind() {
            candidate.drift.suspended = self.tool().endpoints().map(|it| it.name.clone()).collect();
        }
        Self {
            standing: if is_foreign { Standing::Foreign } else { Standing::Confirmed },
            cached: candidate.imported.validators.clone(),
            pending: Some(Arc::new(candidate)),
            ..self
        }
    }

    pub(crate) fn tool(&self) -> &ToolSpec {
        &self.contract.tool
    }

    pub(crate) fn options(&self) -> &ToolOptions {
        self.source.adapter.options()
    }

    /// The names of the endpoints that may not be called until a change is accepted.
    pub(crate) fn suspended(&self) -> &[String] {
        self.pending.as_ref().map_or(&[], |pending| &pending.drift.suspended)
    }

    /// The pins that fix any of the endpoint's parameters, by their configured names.
    pub(crate) fn pins_of<'a>(
        &'a self,
        endpoint: &'a Endpoint,
    ) -> impl Iterator<Item = (&'a String, &'a Pin)> {
        let pins = self.options().pin.iter();
        pins.filter(|(name, _)| endpoint.parameters.iter().any(|p| pin_covers(name, p)))
    }

    /// The endpoint's pinned parameters, by their logical names.
    pub(crate) fn pinned_parameters<'a>(
        &'a self,
        endpoint: &'a Endpoint,
    ) -> impl Iterator<Item = (&'a str, &'a Pin)> {
        let pins = &self.options().pin;
        endpoint.parameters.iter().filter_map(move |parameter| {
            let pin = pin_for(parameter, pins)?;
            Some((parameter.name.as_str(), pin))
        })
    }
}

pub(crate) fn check_binding(binding: &Binding, tool: &ToolSpec) -> Result<()> {
    if binding.tool().same_contract(tool) {
        return Ok(());
    }
    let message = format!("the binding was issued for another contract of `{}`", tool.name());
    Err(Error::new(ErrorCode::StaleContract, message).with_help("bind the contract in force"))
}

pub(crate) fn declares_field(endpoint: &Endpoint, id: &str) -> bool {
    Fields::new(endpoint).contains(id)
}
