-- What version 2 adds to schema.sql.

UPDATE situ_published SET version = 2;

-- Firings of one rule that had the same effect. Release 1.0 recorded no `times`.
CREATE TABLE situ_firings (
    run integer NOT NULL REFERENCES situ_runs ON DELETE CASCADE, process text NOT NULL, rule text NOT NULL, effect text,
    count bigint NOT NULL, times timestamp[]);
CREATE INDEX ON situ_firings (run);

CREATE VIEW firings AS
SELECT run, process, rule, times[i] AS time, effect FROM situ_firings CROSS JOIN LATERAL generate_series(1, count) AS i;

-- As in a store.
CREATE TABLE scores (
    run integer NOT NULL REFERENCES situ_runs ON DELETE CASCADE, observation text NOT NULL, resource text, unit text, "by" text,
    transform text, weight float8, count bigint, outside bigint, unpaired bigint, loss float8, nse float8, kge float8,
    rmse float8, bias float8, autocorrelation float8, problem text, PRIMARY KEY (run, observation));
