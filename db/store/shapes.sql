-- The shapes of runs, and the view that shows them. A row of a geometry holds its `key`.

CREATE TABLE situ_shapes (run INTEGER NOT NULL, key REAL NOT NULL, wkt TEXT NOT NULL, PRIMARY KEY (run, key));

CREATE VIEW results AS
SELECT run, path AS resource, TIME_TEXT(micros) AS time, CASE kind WHEN 'number' THEN number END AS value,
    CASE kind
        WHEN 'flag' THEN CASE WHEN number THEN 'true' ELSE 'false' END
        WHEN 'date' THEN TIME_TEXT(CAST(number AS INTEGER))
        WHEN 'category' THEN (SELECT word FROM situ_words AS words
            WHERE words.model = r.model AND words.resource = r.id AND words.id = CAST(number AS INTEGER))
        WHEN 'geometry' THEN (SELECT wkt FROM situ_shapes AS shapes WHERE shapes.run = r.run AND shapes.key = number)
    END AS text
FROM situ_rows AS r;
