//! The web console of a SchemaRouter gateway: approvals, connections, activity and sources.
