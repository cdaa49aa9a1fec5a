-- Format version 1. Times are milliseconds since the Unix epoch. Each `body` is JSON, kept as text
-- because `jsonb` refuses a NUL. Other text is escaped as in JSON, so it holds no NUL and no tab.
CREATE TABLE schemarouter_format (version integer PRIMARY KEY);
INSERT INTO schemarouter_format VALUES (1);

CREATE TABLE schemarouter_events (
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    run      text COLLATE "C",
    number   bigint,
    at_ms    bigint NOT NULL,
    body     text   NOT NULL,
    PRIMARY KEY (run, number)
);
CREATE INDEX ON schemarouter_events (at_ms, sequence);

CREATE TABLE schemarouter_audit (
    sequence  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at_ms     bigint NOT NULL,
    verdict   text COLLATE "C" NOT NULL,
    principal text COLLATE "C",
    route     text COLLATE "C" NOT NULL,
    source    text COLLATE "C" GENERATED ALWAYS AS (left(route, strpos(route || '.', '.'))) STORED,
    body      text   NOT NULL
);
-- One index for each set of filters. With the values joined, no other index can serve its query.
CREATE INDEX schemarouter_audit_by_verdict ON schemarouter_audit (verdict, at_ms, sequence);
CREATE INDEX schemarouter_audit_by_principal
    ON schemarouter_audit ((verdict || E'\t' || principal), at_ms, sequence);
CREATE INDEX schemarouter_audit_by_route
    ON schemarouter_audit ((verdict || E'\t' || route), at_ms, sequence);
CREATE INDEX schemarouter_audit_by_principal_and_route
    ON schemarouter_audit ((verdict || E'\t' || principal || E'\t' || route), at_ms, sequence);
CREATE INDEX schemarouter_audit_by_source
    ON schemarouter_audit ((verdict || E'\t' || source), at_ms, sequence);
CREATE INDEX schemarouter_audit_by_principal_and_source
    ON schemarouter_audit ((verdict || E'\t' || principal || E'\t' || source), at_ms, sequence);

CREATE TABLE schemarouter_approvals (
    sequence      bigint GENERATED ALWAYS AS IDENTITY,
    id            text    NOT NULL UNIQUE,
    digest        text    PRIMARY KEY,
    subject       text,
    is_prompt     boolean NOT NULL,
    is_answered   boolean NOT NULL,
    expires_at_ms bigint  NOT NULL,
    body          text    NOT NULL
);
CREATE INDEX ON schemarouter_approvals (expires_at_ms);

CREATE TABLE schemarouter_answers (
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    at_ms    bigint,
    body     text NOT NULL,
    PRIMARY KEY (at_ms, sequence)
);

CREATE TABLE schemarouter_names (
    pseudonym text   PRIMARY KEY,
    at_ms     bigint NOT NULL,
    name      text   NOT NULL,
    body      text   NOT NULL
);

CREATE TABLE schemarouter_logins (
    id     text PRIMARY KEY,
    sealed text NOT NULL
);
