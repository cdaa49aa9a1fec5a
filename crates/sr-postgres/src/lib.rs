//! Keeps the records, approvals and tokens of SchemaRouter replicas in PostgreSQL.
