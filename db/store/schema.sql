-- The run store, schema 3, of which firings.sql and shapes.sql have the rest. Users rely on the views, `objects` and
-- `summary`. The situ_ tables may change, with a migration. In them a time is microseconds since 1970, and a list of numbers is text,
-- parted by spaces.
-- The build makes a blank store of these files, once time_text.sed has written out TIME_TEXT(x).

-- The layers of its GeoPackage, which db/layers/core.sql has begun.

INSERT INTO gpkg_contents (table_name, data_type, identifier, description, srs_id) VALUES
    ('objects', 'features', 'objects', 'The objects of the models that were run', 4326),
    ('summary', 'attributes', 'summary', 'Each resource of each run, weighted by time', NULL);
UPDATE gpkg_contents SET last_change = '1970-01-01T00:00:00.000Z'; -- so that all builds are alike
INSERT INTO gpkg_geometry_columns VALUES ('objects', 'geom', 'GEOMETRY', 4326, 0, 0);

CREATE TABLE objects (
    fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom GEOMETRY, path TEXT NOT NULL UNIQUE, name TEXT, parent TEXT,
    type TEXT, about TEXT);
CREATE TABLE summary (
    fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, run INTEGER NOT NULL, object TEXT, name TEXT, resource TEXT,
    unit TEXT, count INTEGER, first_time TEXT, last_time TEXT, mean REAL, min REAL, max REAL, last REAL, last_text TEXT);
CREATE INDEX situ_summary_run ON summary (run);

CREATE TABLE situ_store (schema INTEGER NOT NULL);
INSERT INTO situ_store VALUES (3);

-- Descriptions of models. `id` is an index into the plan.

CREATE TABLE situ_models (
    model INTEGER PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE, name TEXT, about TEXT, start INTEGER, finish INTEGER,
    zone INTEGER, crs TEXT, crs_definition TEXT, epsg INTEGER);
CREATE TABLE situ_objects (
    model INTEGER, id INTEGER, path TEXT, name TEXT, type TEXT, about TEXT, parent INTEGER, wkb BLOB,
    PRIMARY KEY (model, id)) WITHOUT ROWID;
CREATE TABLE situ_resources (
    model INTEGER, id INTEGER, path TEXT, about TEXT, object TEXT, kind TEXT, unit TEXT, supply TEXT, recorded INTEGER,
    retired INTEGER, lasts_micros INTEGER, lasts_months INTEGER, month_ends INTEGER, lapses TEXT,
    opening_time INTEGER, opening REAL,
    PRIMARY KEY (model, id)) WITHOUT ROWID;
CREATE INDEX situ_resources_path ON situ_resources (model, path, kind) WHERE recorded;
CREATE TABLE situ_words (
    model INTEGER, resource INTEGER, id INTEGER, word TEXT, PRIMARY KEY (model, resource, id)) WITHOUT ROWID;
CREATE TABLE situ_processes (
    model INTEGER, id INTEGER, path TEXT, about TEXT, object INTEGER, trigger_key TEXT, clock TEXT, executor TEXT,
    origin TEXT, inputs TEXT, outputs TEXT,
    rules TEXT, -- a line each
    PRIMARY KEY (model, id)) WITHOUT ROWID;

-- What was read to load them.

CREATE TABLE situ_contents (sha256 TEXT PRIMARY KEY, bytes BLOB);
CREATE TABLE situ_archives (archive INTEGER PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE);
CREATE TABLE situ_files (
    archive INTEGER, id INTEGER, name TEXT, is_file INTEGER, size INTEGER, sha256 TEXT,
    PRIMARY KEY (archive, id)) WITHOUT ROWID;

-- Runs. A `resource` is an id in the run's model; a `process` is a path.

CREATE TABLE situ_runs (
    run INTEGER PRIMARY KEY, model INTEGER, archive INTEGER, state TEXT, reached INTEGER, message TEXT, parent INTEGER,
    branched INTEGER, seed INTEGER, replicate INTEGER, file TEXT, directory TEXT, version TEXT, build TEXT,
    created TEXT DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')), identity TEXT DEFAULT (lower(hex(randomblob(16)))),
    revision INTEGER DEFAULT (random()), rewinds INTEGER DEFAULT 0);
CREATE TABLE situ_options (
    run INTEGER, option TEXT, id INTEGER, text TEXT, PRIMARY KEY (run, option, id)) WITHOUT ROWID;
CREATE TABLE situ_answers (
    run INTEGER, id INTEGER, resource INTEGER, time INTEGER, value, lasts_micros INTEGER, lasts_months INTEGER,
    PRIMARY KEY (run, id)) WITHOUT ROWID;
CREATE TABLE situ_snapshots (run INTEGER, time INTEGER, ordinal INTEGER, bytes BLOB, PRIMARY KEY (run, time));
CREATE TABLE situ_journal (run INTEGER, time INTEGER, until INTEGER, bytes BLOB, PRIMARY KEY (run, time));
CREATE TABLE situ_log (
    run INTEGER, id INTEGER, time INTEGER, kind TEXT, process TEXT, text TEXT, PRIMARY KEY (run, id)) WITHOUT ROWID;

-- `count` successive rows of one resource, from `time` on. No chunk spans a snapshot. There are four kinds:
--   irregular: with no `step`. Up to 32 values, and v32... say how long after `time` each comes.
--   regular: up to 64 values, a `step` apart, as in the next two.
--   packed: up to 128 values, with a blob in v2. That has as many bytes for each value, and in hex they read as a decimal
--     number of v1s above v0. v1 is a power of two, so nothing is rounded.
--   level: with no v1. Up to 4096 values, which all equal v0.
-- Only heads are indexed, since each commit rewrites a page of the index for each resource that has filled one. A head's
-- `followers` are the chunks with the next fids, which were written with it and go on with its rows.
CREATE TABLE situ_chunks (
    fid INTEGER PRIMARY KEY, run INTEGER NOT NULL, resource INTEGER NOT NULL, time INTEGER NOT NULL, followers INTEGER,
    step INTEGER, count INTEGER,
    v0 REAL, v1 REAL, v2 REAL, v3 REAL, v4 REAL, v5 REAL, v6 REAL, v7 REAL,
    v8 REAL, v9 REAL, v10 REAL, v11 REAL, v12 REAL, v13 REAL, v14 REAL, v15 REAL,
    v16 REAL, v17 REAL, v18 REAL, v19 REAL, v20 REAL, v21 REAL, v22 REAL, v23 REAL,
    v24 REAL, v25 REAL, v26 REAL, v27 REAL, v28 REAL, v29 REAL, v30 REAL, v31 REAL,
    v32 REAL, v33 REAL, v34 REAL, v35 REAL, v36 REAL, v37 REAL, v38 REAL, v39 REAL,
    v40 REAL, v41 REAL, v42 REAL, v43 REAL, v44 REAL, v45 REAL, v46 REAL, v47 REAL,
    v48 REAL, v49 REAL, v50 REAL, v51 REAL, v52 REAL, v53 REAL, v54 REAL, v55 REAL,
    v56 REAL, v57 REAL, v58 REAL, v59 REAL, v60 REAL, v61 REAL, v62 REAL, v63 REAL);
CREATE UNIQUE INDEX situ_heads ON situ_chunks (run, resource, time) WHERE followers IS NOT NULL;
CREATE TABLE situ_slots (i INTEGER PRIMARY KEY);
WITH RECURSIVE slots (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM slots WHERE i < 63)
INSERT INTO situ_slots SELECT i FROM slots;

-- CROSS JOIN fixes the order of the joins, so that picking a run or a resource reads only its chunks. A row's place
-- in its chunk is 64 * block + i.
CREATE VIEW situ_rows AS
SELECT runs.run, runs.model, resources.id, resources.path, resources.kind,
    chunks.time + CASE WHEN step THEN (64 * block + i) * step ELSE CAST(CASE i / 8
        WHEN 0 THEN CASE i % 8 WHEN 0 THEN v32 WHEN 1 THEN v33 WHEN 2 THEN v34 WHEN 3 THEN v35
            WHEN 4 THEN v36 WHEN 5 THEN v37 WHEN 6 THEN v38 ELSE v39 END
        WHEN 1 THEN CASE i % 8 WHEN 0 THEN v40 WHEN 1 THEN v41 WHEN 2 THEN v42 WHEN 3 THEN v43
            WHEN 4 THEN v44 WHEN 5 THEN v45 WHEN 6 THEN v46 ELSE v47 END
        WHEN 2 THEN CASE i % 8 WHEN 0 THEN v48 WHEN 1 THEN v49 WHEN 2 THEN v50 WHEN 3 THEN v51
            WHEN 4 THEN v52 WHEN 5 THEN v53 WHEN 6 THEN v54 ELSE v55 END
        WHEN 3 THEN CASE i % 8 WHEN 0 THEN v56 WHEN 1 THEN v57 WHEN 2 THEN v58 WHEN 3 THEN v59
            WHEN 4 THEN v60 WHEN 5 THEN v61 WHEN 6 THEN v62 ELSE v63 END
        END AS INTEGER) END AS micros,
    CASE WHEN v1 IS NULL THEN v0 WHEN typeof(v2) = 'blob' THEN v1 * (CAST(v0 / v1 AS INTEGER) + CAST(hex(
        substr(v2, (64 * block + i) * length(v2) / chunks.count + 1, length(v2) / chunks.count)) AS INTEGER))
    ELSE CASE i / 8
        WHEN 0 THEN CASE i % 8 WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 WHEN 3 THEN v3
            WHEN 4 THEN v4 WHEN 5 THEN v5 WHEN 6 THEN v6 ELSE v7 END
        WHEN 1 THEN CASE i % 8 WHEN 0 THEN v8 WHEN 1 THEN v9 WHEN 2 THEN v10 WHEN 3 THEN v11
            WHEN 4 THEN v12 WHEN 5 THEN v13 WHEN 6 THEN v14 ELSE v15 END
        WHEN 2 THEN CASE i % 8 WHEN 0 THEN v16 WHEN 1 THEN v17 WHEN 2 THEN v18 WHEN 3 THEN v19
            WHEN 4 THEN v20 WHEN 5 THEN v21 WHEN 6 THEN v22 ELSE v23 END
        WHEN 3 THEN CASE i % 8 WHEN 0 THEN v24 WHEN 1 THEN v25 WHEN 2 THEN v26 WHEN 3 THEN v27
            WHEN 4 THEN v28 WHEN 5 THEN v29 WHEN 6 THEN v30 ELSE v31 END
        WHEN 4 THEN CASE i % 8 WHEN 0 THEN v32 WHEN 1 THEN v33 WHEN 2 THEN v34 WHEN 3 THEN v35
            WHEN 4 THEN v36 WHEN 5 THEN v37 WHEN 6 THEN v38 ELSE v39 END
        WHEN 5 THEN CASE i % 8 WHEN 0 THEN v40 WHEN 1 THEN v41 WHEN 2 THEN v42 WHEN 3 THEN v43
            WHEN 4 THEN v44 WHEN 5 THEN v45 WHEN 6 THEN v46 ELSE v47 END
        WHEN 6 THEN CASE i % 8 WHEN 0 THEN v48 WHEN 1 THEN v49 WHEN 2 THEN v50 WHEN 3 THEN v51
            WHEN 4 THEN v52 WHEN 5 THEN v53 WHEN 6 THEN v54 ELSE v55 END
        WHEN 7 THEN CASE i % 8 WHEN 0 THEN v56 WHEN 1 THEN v57 WHEN 2 THEN v58 WHEN 3 THEN v59
            WHEN 4 THEN v60 WHEN 5 THEN v61 WHEN 6 THEN v62 ELSE v63 END
        END END AS number
FROM situ_runs AS runs
CROSS JOIN situ_resources AS resources INDEXED BY situ_resources_path
    ON resources.model = runs.model AND resources.recorded
CROSS JOIN (SELECT fid AS head, run, resource, followers FROM situ_chunks WHERE followers IS NOT NULL) AS heads
    ON heads.run = runs.run AND heads.resource = resources.id
CROSS JOIN situ_chunks AS chunks ON chunks.fid BETWEEN head AND head + heads.followers
CROSS JOIN (SELECT i AS block FROM situ_slots) ON block < (chunks.count + 63) / 64
CROSS JOIN situ_slots ON i < chunks.count - 64 * block;

CREATE VIEW resources AS
SELECT run, path AS resource, object, kind, unit, about
FROM situ_runs CROSS JOIN situ_resources USING (model) WHERE recorded;

CREATE VIEW runs AS
SELECT run, name AS model, state, TIME_TEXT(reached) AS reached, parent, TIME_TEXT(branched) AS branched,
    CASE WHEN seed < 0 THEN printf('%u', seed) ELSE seed END AS seed, replicate,
    (SELECT group_concat(text, '; ') FROM situ_options AS o WHERE o.run = r.run AND option = 'set') AS settings,
    (SELECT group_concat(text, '; ') FROM situ_options AS o WHERE o.run = r.run AND option = 'choose') AS choices,
    file, version, created, message
FROM situ_runs AS r JOIN situ_models USING (model);
