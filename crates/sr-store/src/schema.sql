-- Format version 1. Times are milliseconds since the Unix epoch, and each `body` is JSON.
CREATE TABLE events (
    run    TEXT    NOT NULL,
    number INTEGER NOT NULL,
    at_ms  INTEGER NOT NULL,
    body   TEXT    NOT NULL,
    PRIMARY KEY (run, number)
);
CREATE INDEX events_by_time ON events (at_ms);

CREATE TABLE audit (
    at_ms INTEGER NOT NULL,
    body  TEXT    NOT NULL
);
CREATE INDEX audit_by_time ON audit (at_ms);

CREATE TABLE approvals (
    id            TEXT    NOT NULL UNIQUE,
    digest        TEXT    NOT NULL UNIQUE,
    expires_at_ms INTEGER NOT NULL,
    body          TEXT    NOT NULL
);
