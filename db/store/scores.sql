-- What a store gains with its first model that has observations. Users rely on `scores`.

-- The blobs are arrays with an item for each row that counts: times as 64-bit integers, doubles, and 32-bit lines.
CREATE TABLE situ_observations (
    model INTEGER, id INTEGER, name TEXT, about TEXT, path TEXT, unit TEXT, origin TEXT, resource INTEGER,
    times_by REAL, over_by REAL, offset_by REAL, is_stock INTEGER, moves_from INTEGER, loss TEXT, transform TEXT, sd REAL,
    weight REAL, outside INTEGER, row_times BLOB, row_ends BLOB, row_values BLOB, row_lines BLOB,
    PRIMARY KEY (model, id));

-- A row for each observation of each run that is not running.
CREATE TABLE scores (
    run INTEGER NOT NULL, observation TEXT, resource TEXT, unit TEXT, "by" TEXT, transform TEXT, weight REAL,
    count INTEGER, outside INTEGER, unpaired INTEGER, loss REAL, nse REAL, kge REAL, rmse REAL, bias REAL,
    autocorrelation REAL, problem TEXT);
CREATE INDEX situ_scores_run ON scores (run);
CREATE TRIGGER situ_scores_lapse AFTER UPDATE OF state ON situ_runs BEGIN DELETE FROM scores WHERE run = new.run; END;
