//! The codes of this crate's findings, beyond those of [`sr_model::FindingCode`].

use sr_model::FindingCode;

/// The document has a slip with only one reading, and was read that way.
pub const DOCUMENT_REPAIRED: FindingCode = FindingCode::new("document_repaired");
/// A part of an operation is malformed in a way that has no sure reading.
pub const INVALID_OPERATION: FindingCode = FindingCode::new("invalid_operation");
/// A value cannot be written in its media type, or the type is only a range.
pub const MEDIA_TYPE: FindingCode = FindingCode::new("media_type");
/// Several operations want one name, so each got a suffix.
pub const NAME_CLASH: FindingCode = FindingCode::new("name_clash");
/// The document describes requests that the service makes, or describes no operation at all.
pub const NOT_AN_ENDPOINT: FindingCode = FindingCode::new("not_an_endpoint");
/// A parameter carries a credential or steers the request, so it is no argument.
pub const RESERVED_PARAMETER: FindingCode = FindingCode::new("reserved_parameter");
/// A part of the document is not read.
pub const SKIPPED: FindingCode = FindingCode::new("skipped");
/// A server's URL has a variable with no default, so it cannot be used.
pub const SERVER_VARIABLE: FindingCode = FindingCode::new("server_variable");
