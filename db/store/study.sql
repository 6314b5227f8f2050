-- What a store gains with its first study. Users rely on the views. Situations and criteria count from 0.

CREATE TABLE situ_studies (
    study INTEGER PRIMARY KEY, model_hash TEXT, options_hash TEXT, build TEXT, seed INTEGER, replicates INTEGER,
    ranked INTEGER DEFAULT 0);
CREATE TABLE situ_situations (
    study INTEGER, id INTEGER, name TEXT,
    record TEXT, -- a line each
    start INTEGER, finish INTEGER, periods INTEGER,
    rank INTEGER, score REAL, acceptable INTEGER, worst INTEGER, matched_by INTEGER, first_share REAL,
    unfinished INTEGER, cause TEXT, PRIMARY KEY (study, id)) WITHOUT ROWID;
CREATE TABLE situ_criteria (
    study INTEGER, situation INTEGER, id INTEGER, name TEXT, about TEXT, formula TEXT, unit TEXT, percentile REAL,
    better INTEGER, nominal REAL, tolerance REAL, bound REAL, value REAL, deviation REAL, passes_limit INTEGER,
    PRIMARY KEY (study, situation, id)) WITHOUT ROWID;
CREATE TABLE situ_watched (
    study INTEGER, situation INTEGER, id INTEGER, resource TEXT, unit TEXT,
    PRIMARY KEY (study, situation, id)) WITHOUT ROWID;

-- A replicate is `done` once it has its values, or a `cause` for having none.
CREATE TABLE situ_replicates (
    run INTEGER PRIMARY KEY, study INTEGER, situation INTEGER, replicate INTEGER, done INTEGER DEFAULT 0, cause TEXT,
    UNIQUE (study, situation, replicate));
CREATE TABLE situ_values (run INTEGER, criterion INTEGER, value REAL, PRIMARY KEY (run, criterion)) WITHOUT ROWID;
-- Doubles: for each watched resource, its mean in each period. With a `time`, the sums as they stood at that snapshot.
CREATE TABLE situ_means (run INTEGER PRIMARY KEY, time INTEGER, rewinds INTEGER, bytes BLOB);
CREATE TABLE situ_bands (
    study INTEGER, situation INTEGER, watched INTEGER, period INTEGER, time TEXT, until TEXT, count INTEGER,
    min REAL, p5 REAL, p25 REAL, p50 REAL, p75 REAL, p95 REAL, max REAL,
    PRIMARY KEY (study, situation, watched, period)) WITHOUT ROWID;

CREATE VIEW situations AS
SELECT s.study, s.rank, s.name AS situation, s.score, s.acceptable, worst.name AS hurts_most,
    other.name AS matched_by, s.first_share, replicates, s.unfinished, s.cause,
    (SELECT run FROM situ_replicates AS r WHERE r.study = s.study AND r.situation = s.id AND replicate = 0) AS run
FROM situ_situations AS s JOIN situ_studies USING (study)
LEFT JOIN situ_criteria AS worst ON worst.study = s.study AND worst.situation = s.id AND worst.id = s.worst
LEFT JOIN situ_situations AS other ON other.study = s.study AND other.id = s.matched_by;

CREATE VIEW replicates AS
SELECT r.study, s.name AS situation, r.replicate, run, state, r.cause
FROM situ_replicates AS r JOIN situ_runs USING (run) JOIN situ_studies USING (study)
JOIN situ_situations AS s ON s.study = r.study AND s.id = r.situation
WHERE r.replicate < replicates;

CREATE VIEW replicate_values AS
SELECT r.study, s.name AS situation, r.replicate, r.run, c.name AS criterion, v.value, c.unit
FROM situ_replicates AS r JOIN situ_studies USING (study)
JOIN situ_situations AS s ON s.study = r.study AND s.id = r.situation
JOIN situ_criteria AS c ON c.study = r.study AND c.situation = r.situation
LEFT JOIN situ_values AS v ON v.run = r.run AND v.criterion = c.id
WHERE r.replicate < replicates;

CREATE VIEW bands AS
SELECT b.study, s.name AS situation, resource, unit, time, until, count, min, p5, p25, p50, p75, p95, max
FROM situ_bands AS b JOIN situ_situations AS s ON s.study = b.study AND s.id = b.situation
JOIN situ_watched AS w ON w.study = b.study AND w.situation = b.situation AND w.id = b.watched;
