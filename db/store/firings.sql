-- When rules fired. Users rely on the view `firings`.

-- Up to 512 firings of one rule that had the same effects, from `time` to `last`. Each comes a number of `step`s after
-- `time`. `offsets` holds those numbers, in `width` digits each; with no width they are 0, 1, 2 and so on.
-- With a width of -1 it has a bit for each number up to 4095. The code of a character is 48 plus six bits, lowest first.
-- `rulings` has a line for each effect, such as "held pond.release". A row with no `rule` stands for activations in
-- which no rule fired. A row with no `step` is from schema 1, which kept only the `count` within a 64th of the run.
CREATE TABLE situ_firings (
    fid INTEGER PRIMARY KEY, run INTEGER NOT NULL, time INTEGER NOT NULL, process TEXT, rule TEXT, last INTEGER,
    count INTEGER, effect TEXT, rulings TEXT, step INTEGER, width INTEGER, offsets BLOB);
CREATE INDEX situ_firings_run ON situ_firings (run, time);
CREATE INDEX situ_firings_untimed ON situ_firings (run) WHERE step IS NULL;

-- A firing's place in its row, or that of its bit, is 64 * high.i + low.i.
CREATE VIEW situ_fired AS
SELECT fid, run, process, rule, effect, time + step * CASE WHEN width > 0
    THEN CAST(substr(offsets, (64 * high.i + low.i) * width + 1, width) AS INTEGER) ELSE 64 * high.i + low.i END AS micros
FROM situ_firings
CROSS JOIN situ_slots AS high ON high.i <= CASE WHEN width < 0 THEN (last - time) / step ELSE count - 1 END / 64
CROSS JOIN situ_slots AS low ON low.i <= CASE WHEN width < 0 THEN (last - time) / step ELSE count - 1 END - 64 * high.i
WHERE step IS NOT NULL
    AND (width >= 0 OR (unicode(substr(offsets, (64 * high.i + low.i) / 6 + 1, 1)) - 48) >> (64 * high.i + low.i) % 6 & 1);

-- A user may have given an older store a layer of this name.
CREATE VIEW IF NOT EXISTS firings AS
WITH RECURSIVE untimed (run, process, rule, remaining) AS (
    SELECT run, process, rule, count FROM situ_firings WHERE step IS NULL
    UNION ALL SELECT run, process, rule, remaining - 1 FROM untimed WHERE remaining > 1)
SELECT run, process, rule, TIME_TEXT(micros) AS time, effect FROM situ_fired WHERE rule IS NOT NULL
UNION ALL SELECT run, process, rule, NULL, NULL FROM untimed;
