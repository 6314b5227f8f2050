-- The published run that the run $1 goes on from: one with the identity $2 that is no further on, and has no row that $1
-- lacks. Most of its chunks are found whole; only the others are taken apart.
SELECT old.run
FROM situ_runs AS old, situ_runs AS new
WHERE new.run = $1 AND old.run <> $1 AND old.identity BETWEEN $2 AND $2 || 'z' AND starts_with(old.identity, $2)
    AND old.reached <= new.reached AND (old.state <> 'finished' OR new.state = 'finished' AND old.reached = new.reached)
    AND NOT EXISTS (
        SELECT FROM situ_chunks AS a
        WHERE a.run = old.run AND CASE
            WHEN (SELECT true FROM situ_chunks AS b
                WHERE (b.run, b.resource, b.first) = (new.run, a.resource, a.first)
                    AND (b.step, b.times, b.numbers, b.texts) IS NOT DISTINCT FROM (a.step, a.times, a.numbers, a.texts)
                LIMIT 1)
            THEN false
            ELSE EXISTS (
                SELECT coalesce(v.time, a.first + (v.i - 1) * a.step * interval '1 microsecond'), v.value, v.text
                FROM unnest(a.times, a.numbers, a.texts) WITH ORDINALITY AS v (time, value, text, i)
                EXCEPT
                SELECT coalesce(v.time, b.first + (v.i - 1) * b.step * interval '1 microsecond'), v.value, v.text
                FROM situ_chunks AS b, unnest(b.times, b.numbers, b.texts) WITH ORDINALITY AS v (time, value, text, i)
                WHERE b.run = new.run AND b.resource = a.resource AND b.first BETWEEN
                    (SELECT max(first) FROM situ_chunks WHERE run = new.run AND resource = a.resource AND first <= a.first)
                    AND coalesce(a.times[cardinality(a.times)],
                        a.first + coalesce(cardinality(a.numbers), cardinality(a.texts)) * a.step * interval '1 microsecond'))
            END)
ORDER BY old.reached DESC, old.run
LIMIT 1
