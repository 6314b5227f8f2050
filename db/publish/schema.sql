-- What `situ publish` makes in PostgreSQL, in the first schema of the search path. Version 1.

CREATE TABLE situ_published (version integer NOT NULL);
INSERT INTO situ_published VALUES (1);

CREATE TABLE situ_runs (
    run integer PRIMARY KEY, store text, store_run integer, model text, state text, reached timestamp, parent integer,
    branched timestamp, seed numeric, replicate bigint, settings text, choices text, version text, created timestamptz,
    message text, identity text NOT NULL UNIQUE, revision bigint NOT NULL);

-- Where PostGIS is installed, `geom` is added.
CREATE TABLE situ_objects (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, run integer NOT NULL REFERENCES situ_runs ON DELETE CASCADE,
    path text NOT NULL, name text, parent text, type text, about text, srid integer, wkb bytea);
CREATE INDEX ON situ_objects (run);

CREATE TABLE situ_resources (
    run integer REFERENCES situ_runs ON DELETE CASCADE, id integer, path text NOT NULL, object text, kind text,
    unit text, about text, PRIMARY KEY (run, id));
CREATE INDEX ON situ_resources (path);

-- Successive rows of one resource: `step` microseconds apart from `first`, or else at `times`.
CREATE TABLE situ_chunks (
    run integer NOT NULL REFERENCES situ_runs ON DELETE CASCADE, resource integer NOT NULL, first timestamp NOT NULL,
    step bigint, times timestamp[], numbers double precision[], texts text[]);
ALTER TABLE situ_chunks ALTER numbers SET STORAGE EXTERNAL, ALTER times SET STORAGE EXTERNAL;
CREATE INDEX ON situ_chunks (run, resource, first);

CREATE VIEW results AS
SELECT r.run, r.path AS resource, coalesce(v.time, c.first + (v.i - 1) * c.step * interval '1 microsecond') AS time,
    v.value, v.text
FROM situ_resources AS r
JOIN situ_chunks AS c ON c.run = r.run AND c.resource = r.id
CROSS JOIN LATERAL unnest(c.times, c.numbers, c.texts) WITH ORDINALITY AS v (time, value, text, i);
