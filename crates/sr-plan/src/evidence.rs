//! What a caller demands to know about the values of an answer.

use sr_model::FieldSpec;

/// What the answering fields must declare. Values are compared exactly, and never converted.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Evidence {
    unit: Option<String>,
    source_type: Option<String>,
    license: Option<String>,
}

impl Evidence {
    /// In place of a value: any, so long as one is declared.
    pub const ANY: &str = "*";

    /// Demands this unit of each field that may be a number, and that there is such a field.
    pub fn unit(self, unit: impl Into<Option<String>>) -> Self {
        Self { unit: unit.into(), ..self }
    }

    /// Demands this source type, such as `measured`.
    pub fn source_type(self, source_type: impl Into<Option<String>>) -> Self {
        Self { source_type: source_type.into(), ..self }
    }

    /// Demands this licence.
    pub fn license(self, license: impl Into<Option<String>>) -> Self {
        Self { license: license.into(), ..self }
    }

    pub(crate) fn is_demanded(&self) -> bool {
        *self != Self::default()
    }

    /// The first demand that one field does not meet.
    pub(crate) fn lacking_in(&self, field: &FieldSpec) -> Option<String> {
        let is_text = |name| matches!(name, "string" | "boolean" | "null");
        let is_unitless = field.unit.is_none()
            && field.json_type.as_ref().is_some_and(|types| types.split('|').all(is_text));
        let demands = [
            ("unit", self.unit.as_ref().filter(|_| !is_unitless), &field.unit),
            ("source type", self.source_type.as_ref(), &field.source_type),
            ("licence", self.license.as_ref(), &field.license),
        ];
        demands.into_iter().find_map(|(what, wanted, declared)| match (wanted?, declared) {
            (_, None) => Some(format!("`{}` declares no {what}", field.id)),
            (wanted, Some(declared)) if wanted == Self::ANY || wanted == declared => None,
            (_, Some(declared)) => Some(format!("`{}` has the {what} {declared}", field.id)),
        })
    }

    /// Says why `fields` do not meet the demands, if they do not.
    pub(crate) fn check(&self, fields: &[FieldSpec]) -> Result<(), String> {
        if let Some(lack) = fields.iter().find_map(|field| self.lacking_in(field)) {
            return Err(lack);
        }
        let lacks_unit = self.unit.is_some() && fields.iter().all(|field| field.unit.is_none());
        if lacks_unit || (self.is_demanded() && fields.is_empty()) {
            return Err("no field that answers has the demanded evidence".to_owned());
        }
        Ok(())
    }

    /// What a field declares, as a reason of a plan.
    pub(crate) fn declared_by(field: &FieldSpec) -> Option<String> {
        let facts =
            [("unit", &field.unit), ("source", &field.source_type), ("licence", &field.license)];
        let facts =
            facts.iter().filter_map(|(what, fact)| Some(format!("{what} {}", fact.as_ref()?)));
        let facts = facts.collect::<Vec<_>>().join(", ");
        (!facts.is_empty()).then(|| format!("`{}` has {facts}", field.id))
    }
}
