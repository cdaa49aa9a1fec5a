//! Google Discovery documents as SchemaRouter sources.
