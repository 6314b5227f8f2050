; Each week the pond's operator sets the discharge, in m3/s. Volumes are in m3 and nickel in ug/L.

(defrule look-up-the-permit-of-the-town-nearest-the-pond
  =>
  (assert (limit (sql-value permits
    "SELECT nickel FROM permit WHERE town = $1 AND since <= $2 ORDER BY since DESC LIMIT 1"
    (nearest towns) (now)))))

(defrule protect-the-dam
  (volume ?volume) (ceiling ?ceiling)
  (test (> ?volume ?ceiling))
  =>
  (assert (regime emergency) (discharge 0.6)))

(defrule keep-the-tailings-under-water
  (volume ?volume&:(< ?volume 2e6))
  =>
  (assert (regime hold) (discharge 0.0)))

(defrule spare-the-lake
  (declare (salience -10))
  (limit ?limit)
  (not (regime ?))
  (test (> (value "mean(lake.concentration[ni], 30d) as ug/L") ?limit))
  =>
  (assert (regime restricted) (discharge 0.05)))

(defrule discharge-as-usual
  (declare (salience -20))
  (not (regime ?))
  =>
  (assert (regime normal) (discharge 0.35)))
