-- What a store gains with its first analysis: a fit, a sample, a sensitivity or an optimisation. Users rely on the views.

-- `status` is NULL until it is finished. `run` is its best run, or one at the model's own values.
CREATE TABLE situ_analyses (
    analysis INTEGER PRIMARY KEY, identity TEXT NOT NULL, command TEXT, method TEXT, seed INTEGER, status INTEGER,
    run INTEGER, is_table INTEGER, may_be_stale INTEGER, situation INTEGER,
    details TEXT, -- JSON, for the report
    created TEXT DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')));
CREATE TABLE situ_findings (
    analysis INTEGER, id INTEGER, name TEXT, quantity TEXT, value REAL, text TEXT, unit TEXT,
    PRIMARY KEY (analysis, id)) WITHOUT ROWID;
-- `list` is 'remark', 'set' or 'choose'.
CREATE TABLE situ_analysis_texts (
    analysis INTEGER, list TEXT, id INTEGER, text TEXT, PRIMARY KEY (analysis, list, id)) WITHOUT ROWID;
-- The outcomes of the trials of an unfinished analysis.
CREATE TABLE situ_trials (analysis INTEGER, page INTEGER, bytes BLOB);
CREATE INDEX situ_trial_pages ON situ_trials (analysis, page);

CREATE VIEW analyses AS
SELECT analysis, command, method, seed, status IS NOT NULL AS finished, run, created,
    (SELECT group_concat(text, char(10)) FROM situ_analysis_texts AS t
        WHERE t.analysis = a.analysis AND list = 'remark') AS remarks
FROM situ_analyses AS a;

CREATE VIEW findings AS
SELECT analysis, command, name, quantity, value, text, unit FROM situ_findings JOIN situ_analyses USING (analysis);
