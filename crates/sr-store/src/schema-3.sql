-- From format version 2 to 3. Each set of filters has an index that ends in the verdict and the
-- time, so a page is the newest of a few short ranges, however rare its values are.
DROP INDEX audit_by_time;
CREATE INDEX audit_by_verdict ON audit (body ->> 'verdict', at_ms);
CREATE INDEX audit_by_principal ON audit (body ->> 'principal', body ->> 'verdict', at_ms);
CREATE INDEX audit_by_route ON audit (body ->> 'route', body ->> 'verdict', at_ms);
CREATE INDEX audit_by_both ON audit (body ->> 'principal', body ->> 'route', body ->> 'verdict', at_ms);

CREATE TABLE names (
    pseudonym TEXT    NOT NULL PRIMARY KEY,
    at_ms     INTEGER NOT NULL,
    name      TEXT    NOT NULL
);
