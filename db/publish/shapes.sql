-- Where PostGIS is installed and a run has shapes, the view `shapes` has each of them from its time to that of the next.
DO $$
DECLARE
    postgis text := (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'postgis');
BEGIN
    IF postgis IS NULL OR to_regclass('shapes') IS NOT NULL
        OR NOT EXISTS (SELECT FROM situ_resources WHERE kind = 'geometry') THEN
        RETURN;
    END IF;
    EXECUTE format($view$
        CREATE VIEW shapes AS
        SELECT r.run, r.path AS resource, t.time,
            coalesce(lead(t.time) OVER (PARTITION BY r.run, r.path ORDER BY t.time), runs.reached) AS until,
            %s.ST_GeomFromText(v.text, coalesce((SELECT srid FROM situ_objects AS o WHERE o.run = r.run LIMIT 1), 0)) AS geom
        FROM situ_resources AS r
        JOIN situ_runs AS runs ON runs.run = r.run
        JOIN situ_chunks AS c ON c.run = r.run AND c.resource = r.id
        CROSS JOIN LATERAL unnest(c.times, c.texts) WITH ORDINALITY AS v (time, text, i)
        CROSS JOIN LATERAL (SELECT coalesce(v.time, c.first + (v.i - 1) * c.step * interval '1 microsecond')) AS t (time)
        WHERE r.kind = 'geometry'$view$, postgis);
END $$;
