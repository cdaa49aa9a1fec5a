//! A source's contract under its local options, with what is derived from it on first use.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde_json::Value;
use sr_change::{Amendment, classify_read_only, filter};
use sr_model::text::closest;
use sr_model::{Endpoint, Error, ErrorCode, Finding, ParameterSpec, Result, ToolSpec};
use sr_paging::Scheme;
use sr_plan::ToolIndex;
use sr_policy::{PathIndex, Pin};
use sr_ports::ToolOptions;
use sr_schema::{Fields, Hidden, Validators, pin_covers};

use crate::entry::declares_field;

pub(crate) struct Contract {
    /// As the source gave it.
    pub(crate) imported: ToolSpec,
    /// As callers get it.
    pub(crate) tool: ToolSpec,
    /// Those made since it was added, which follow the one in its options.
    pub(crate) amendments: Vec<Amendment>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) validators: Validators,
    pub(crate) hidden: Hidden,
    pub(crate) index: ToolIndex,
    paths: OnceLock<PathIndex>,
    /// By endpoint.
    paging: Vec<OnceLock<Box<Scheme>>>,
}

impl Contract {
    pub(crate) fn new(
        imported: &ToolSpec,
        findings: &[Finding],
        options: &ToolOptions,
        amendments: Vec<Amendment>,
    ) -> Result<Self> {
        let tool = shape(imported, options, &amendments)?;
        let validators = Validators::with_settings(tool.clone(), options.validation);
        for (name, pin) in &options.pin {
            if sr_schema::is_field_argument(&tool, name) {
                continue;
            }
            check_pin(&tool, name)?;
            if let Pin::Constant(value) = pin {
                check_constant(&tool, &validators, name, value)?;
            }
        }
        options.hide.iter().try_for_each(|id| check_hidden(&tool, id))?;
        options.paging.check(imported)?;
        let is_left_out = |finding: &Finding| {
            let route = finding.route.as_ref().and_then(|route| route.split_once('.'));
            route.is_some_and(|(_, name)| {
                imported.endpoint(name).is_some() && tool.endpoint(name).is_none()
            })
        };
        Ok(Self {
            validators,
            hidden: Hidden::new(&options.hide),
            index: ToolIndex::new(tool.clone(), &options.hide, options.pin.keys()),
            findings: findings.iter().filter(|it| !is_left_out(it)).cloned().collect(),
            imported: imported.clone(),
            paging: tool.endpoints().map(|_| OnceLock::new()).collect(),
            tool,
            amendments,
            paths: OnceLock::new(),
        })
    }

    /// How one of its endpoints is paged.
    pub(crate) fn paging(&self, endpoint: &Endpoint, options: &ToolOptions) -> Option<&Scheme> {
        let is_pinned = |it: &ParameterSpec| options.pin.keys().any(|pin| pin_covers(pin, it));
        let recognise = || Box::new(Scheme::new(endpoint, &options.paging, is_pinned));
        Some(&**self.paging.get(endpoint.index())?.get_or_init(recognise))
    }

    /// The paths of all that the server offers, excluded endpoints too.
    pub(crate) fn paths(&self) -> &PathIndex {
        self.paths.get_or_init(|| PathIndex::new(&self.imported))
    }
}

/// The contract that callers get. Endpoints are dropped after the options that name them have been
/// applied, so that excluding one breaks no other option.
pub(crate) fn shape(
    imported: &ToolSpec,
    options: &ToolOptions,
    amendments: &[Amendment],
) -> Result<ToolSpec> {
    let amended = options.amend.apply(&classify_read_only(imported, &options.read_only)?)?;
    let kept = filter(&amended, &options.include, &options.exclude)?;
    amendments.iter().try_fold(kept, |tool, amendment| amendment.apply(&tool))
}

/// Each endpoint, once with each of its bodies.
fn variants(tool: &ToolSpec) -> impl Iterator<Item = Endpoint> {
    tool.endpoints().flat_map(|endpoint| endpoint.variants().collect::<Vec<_>>())
}

fn check_pin(tool: &ToolSpec, name: &str) -> Result<()> {
    let endpoints: Vec<_> = variants(tool).collect();
    let parameters = || endpoints.iter().flat_map(|endpoint| &endpoint.parameters);
    if parameters().any(|parameter| pin_covers(name, parameter)) {
        return Ok(());
    }
    let message = format!("`pin` names `{name}`, which no endpoint of `{}` takes", tool.name());
    Err(unmatched(message, closest(name, parameters().map(|parameter| parameter.name.as_str()))))
}

/// A constant that every endpoint refuses is a mistake, most often in its type.
fn check_constant(
    tool: &ToolSpec,
    validators: &Validators,
    name: &str,
    value: &Value,
) -> Result<()> {
    let fits = |endpoint: Endpoint| {
        let mut covered = endpoint.parameters.iter().filter(|it| pin_covers(name, it));
        covered.any(|it| validators.validate_argument(&endpoint, &it.name, value).is_ok())
    };
    if variants(tool).any(fits) {
        return Ok(());
    }
    let message =
        format!("`pin` gives `{name}` a value that no endpoint of `{}` accepts", tool.name());
    Err(Error::new(ErrorCode::InvalidConfig, message)
        .with_help("values are never converted: quote a string, and write a number without `${…}`"))
}

fn check_hidden(tool: &ToolSpec, id: &str) -> Result<()> {
    const FIELDS_COMPARED: usize = 200;
    if tool.endpoints().any(|endpoint| declares_field(&endpoint, id)) {
        return Ok(());
    }
    let fields = tool.endpoints().flat_map(|endpoint| Fields::new(&endpoint).list(FIELDS_COMPARED));
    let ids: BTreeSet<_> = fields.map(|field| field.id).collect();
    let message = format!("`hide` names `{id}`, which no endpoint of `{}` returns", tool.name());
    Err(unmatched(message, closest(id, ids.iter().map(String::as_str))))
}

fn unmatched(message: String, meant: Option<&str>) -> Error {
    let help = meant.map_or("`describe` lists arguments and fields".to_owned(), |meant| {
        format!("did you mean `{meant}`?")
    });
    Error::new(ErrorCode::InvalidConfig, message).with_help(help)
}
