-- Gives the objects of newly published runs a PostGIS geometry, in whichever schema PostGIS is installed.
DO $$
DECLARE
    postgis text := (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'postgis');
BEGIN
    IF postgis IS NULL THEN
        RETURN;
    END IF;
    IF NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'situ_objects'::regclass AND attname = 'geom') THEN
        EXECUTE format('ALTER TABLE situ_objects ADD geom %s.geometry', postgis);
        CREATE INDEX ON situ_objects USING gist (geom);
    END IF;
    EXECUTE format(
        'UPDATE situ_objects SET geom = %s.ST_GeomFromWKB(wkb, srid) WHERE geom IS NULL AND wkb IS NOT NULL', postgis);
END $$;
