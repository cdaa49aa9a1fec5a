//! A handle to one endpoint of a sealed contract.

use std::{
    fmt,
    ops::Deref,
    sync::{Arc, OnceLock},
};

use serde_json::json;

use super::{Sealed, ToolSpec};
use crate::{
    Definitions, EndpointSpec, Error, ErrorCode, Fingerprint, Result, merkle::Merkle,
    text::shorten, wire::essence,
};

/// One endpoint of a sealed contract. It is cheap to clone and derefs to its [`EndpointSpec`].
#[derive(Clone)]
pub struct Endpoint {
    tool: ToolSpec,
    slot: Arc<Slot>,
}

pub(super) struct Slot {
    index: usize,
    variant: usize,
    route: String,
    pub(super) spec: EndpointSpec,
    fingerprint: OnceLock<Fingerprint>,
    full_fingerprint: OnceLock<Fingerprint>,
    /// One for each of the other bodies, made on first use.
    variants: OnceLock<Vec<Arc<Slot>>>,
}

impl Slot {
    pub(super) fn new(
        index: usize,
        variant: usize,
        route: String,
        spec: EndpointSpec,
    ) -> Arc<Self> {
        let (fingerprint, full_fingerprint, variants) = Default::default();
        Arc::new(Self { index, variant, route, spec, fingerprint, full_fingerprint, variants })
    }
}

impl Endpoint {
    pub(super) fn new(tool: &ToolSpec, slot: &Arc<Slot>) -> Self {
        Self { tool: tool.clone(), slot: Arc::clone(slot) }
    }

    /// `tool.endpoint`.
    pub fn route(&self) -> &str {
        &self.slot.route
    }

    /// The contract that it belongs to.
    pub fn tool(&self) -> &ToolSpec {
        &self.tool
    }

    /// Its position in [`ToolSpec::endpoints`], for tables kept beside the contract.
    pub fn index(&self) -> usize {
        self.slot.index
    }

    /// The schemas that its references name.
    pub fn definitions(&self) -> &Definitions {
        self.tool.definitions()
    }

    /// The endpoint itself, then one for each of its other bodies.
    ///
    /// A variant has the endpoint's route and index, that body as its only one, and so a
    /// fingerprint of its own.
    pub fn variants(&self) -> impl Iterator<Item = Self> {
        let others = std::iter::once_with(|| {
            self.slot.variants.get_or_init(|| {
                let variant = |(other, number)| {
                    Slot::new(self.index(), number, self.route().to_owned(), self.with_body(other))
                };
                self.other_bodies.iter().zip(1..).map(variant).collect()
            })
        });
        [&self.slot].into_iter().chain(others.flatten()).map(|slot| Self::new(&self.tool, slot))
    }

    /// Its position in [`Endpoint::variants`]: 0, unless another body was chosen.
    pub fn variant(&self) -> usize {
        self.slot.variant
    }

    /// The variant whose body has this media type. Letter case is ignored, and so are parameters
    /// such as `charset` unless they tell two declared types apart.
    pub fn with_content_type(&self, media_type: &str) -> Result<Self> {
        let wanted = essence(media_type);
        let position = self
            .content_types()
            .position(|declared| declared.eq_ignore_ascii_case(media_type))
            .or_else(|| self.content_types().position(|declared| essence(declared) == wanted));
        position.and_then(|position| self.variants().nth(position)).ok_or_else(|| {
            let message =
                format!("`{}` takes no {:?} body", self.route(), shorten(media_type, 100));
            let help = match self.content_types().collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => "it has no body, so leave `content_type` out".to_owned(),
                declared => format!("`content_type` can be: {declared}"),
            };
            Error::new(ErrorCode::InvalidArguments, message).with_help(help)
        })
    }

    /// Covers its own contract and the definitions that it reaches, but not its other bodies,
    /// response headers or spanning variables: stored fingerprints are older than those.
    pub fn fingerprint(&self) -> Fingerprint {
        *self
            .slot
            .fingerprint
            .get_or_init(|| self.fingerprint_of(&self.canonical().without_extras()))
    }

    /// Also covers what the fingerprint leaves out. Where there is none of that, they are equal.
    pub fn full_fingerprint(&self) -> Fingerprint {
        if !self.has_extras() {
            return self.fingerprint();
        }
        *self.slot.full_fingerprint.get_or_init(|| self.fingerprint_of(&self.canonical()))
    }

    fn fingerprint_of(&self, spec: &EndpointSpec) -> Fingerprint {
        let Sealed { kind, definitions, merkle, .. } = &*self.tool.0;
        let merkle = merkle.get_or_init(|| Merkle::new(definitions));
        let reached = merkle.reached_by(definitions, spec.schemas());
        Fingerprint::of_parts("endpoint", &json!([kind, spec]), &reached)
    }
}

impl Deref for Endpoint {
    type Target = EndpointSpec;

    fn deref(&self) -> &EndpointSpec {
        &self.slot.spec
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Endpoint({})", self.route())
    }
}
