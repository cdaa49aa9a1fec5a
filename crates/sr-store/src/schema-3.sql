-- From format version 2 to 3. Each set of filters has an index that ends in the verdict and the
-- time, so a page is the newest of a few short ranges, however rare its values are.
DROP INDEX audit_by_time;
CREATE INDEX audit_by_verdict ON audit (body ->> 'verdict', at_ms);
CREATE INDEX audit_by_principal ON audit (body ->> 'principal', body ->> 'verdict', at_ms);
CREATE INDEX audit_by_route ON audit (body ->> 'route', body ->> 'verdict', at_ms);
CREATE INDEX audit_by_principal_and_route ON audit (body ->> 'principal', body ->> 'route', body ->> 'verdict', at_ms);
-- The route up to its first dot, counted in bytes because text functions stop at a NUL.
CREATE INDEX audit_by_source ON audit (
    CAST(substr(CAST(body ->> 'route' AS BLOB), 1, instr(CAST((body ->> 'route') || '.' AS BLOB), x'2e')) AS TEXT),
    body ->> 'verdict', at_ms);
CREATE INDEX audit_by_principal_and_source ON audit (body ->> 'principal',
    CAST(substr(CAST(body ->> 'route' AS BLOB), 1, instr(CAST((body ->> 'route') || '.' AS BLOB), x'2e')) AS TEXT),
    body ->> 'verdict', at_ms);

CREATE TABLE names (
    pseudonym TEXT    NOT NULL PRIMARY KEY,
    at_ms     INTEGER NOT NULL,
    name      TEXT    NOT NULL
);
