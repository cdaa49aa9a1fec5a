//! GraphQL services as SchemaRouter sources.
