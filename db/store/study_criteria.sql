-- What a store gains with its first study, or with the next one if an older Situ made the first.

CREATE TABLE situ_estimates (
    study INTEGER, situation INTEGER, id INTEGER, is_condition INTEGER, per TEXT, across REAL, cycle INTEGER,
    low REAL, high REAL, unsure INTEGER, PRIMARY KEY (study, situation, id)) WITHOUT ROWID;

DROP VIEW IF EXISTS criteria;
CREATE VIEW criteria AS
SELECT c.study, s.name AS situation, c.name AS criterion, value, unit, nominal, tolerance, bound AS "limit",
    CASE better WHEN -1 THEN 'lower' WHEN 1 THEN 'higher' END AS better,
    CASE WHEN percentile IS NULL THEN 'mean' WHEN percentile = 0 THEN 'min' WHEN percentile = 100 THEN 'max'
        ELSE printf('p%g', percentile) END AS "over",
    deviation, passes_limit, formula, about, low, high, unsure, per,
    CASE WHEN per IS NULL THEN NULL WHEN across IS NULL THEN 'mean' WHEN across = 0 THEN 'min'
        WHEN across = 100 THEN 'max' ELSE printf('p%g', across) END AS across
FROM situ_criteria AS c JOIN situ_situations AS s ON s.study = c.study AND s.id = c.situation
LEFT JOIN situ_estimates AS e ON e.study = c.study AND e.situation = c.situation AND e.id = c.id;
