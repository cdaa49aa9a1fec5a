-- From format version 1 to 2. No table changes its columns, so a process of the earlier release
-- that has the file open goes on working.
CREATE INDEX approvals_by_expiry ON approvals (expires_at_ms);
CREATE INDEX approvals_by_subject ON approvals (json_extract(body, '$.subject'), length(CAST(body AS BLOB)));

CREATE TABLE answers (
    at_ms INTEGER NOT NULL,
    body  TEXT    NOT NULL
);
CREATE INDEX answers_by_time ON answers (at_ms);
