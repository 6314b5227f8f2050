; The permit's terms, which are judged at each monthly survey.

(defrule bog-used-up
  (bog_buried ?buried)
  (bog_allowed ?allowed&:(>= ?buried ?allowed))
  =>
  (assert (stop)))

(defrule too-near-the-brook
  (footprint ?shape&:(< (distance ?shape brook) 100.0))
  =>
  (assert (stop)))

(defrule stop-tipping
  (stop)
  =>
  (assert (tipping FALSE)))

(defrule go-on
  (not (stop))
  =>
  (assert (tipping TRUE)))
