; Releases from a reservoir by zones of storage, rationing the supply in two steps as it empties (hedging).
;
; Method: the discrete hedging rule of J.-S. Shih and C. ReVelle, "Water supply operations during drought: a discrete
; hedging rule", European Journal of Operational Research 82 (1995), 163-175. Here the triggers are on storage alone,
; and a flood zone and a dead zone are added.
;
; Inputs, volumes in one unit and flows in another, with dead_below <= severe_below <= hedge_below <= flood_above:
;   storage                    volume
;   demand                     flow, not negative
;   dead_below                 volume at or below which nothing is released
;   severe_below, hedge_below  volumes below which the supply is cut to severe_share and hedge_share of the demand
;   severe_share, hedge_share  fractions, at most 1
;   flood_above                volume above which at least flood_release leaves
;   flood_release              flow
; Outputs:
;   zone                       one of dead, severe, hedging, normal, flood
;   release                    flow: the demand, moved by bounds of salience 10 to 30

(defrule supply
  (demand ?demand)
  =>
  (assert (release ?demand)))

(defrule too-low-to-release
  (declare (salience 30))
  (dead_below ?dead) (storage ?s&:(<= ?s ?dead))
  =>
  (assert (zone dead))
  (at-most release 0.0))

(defrule empty-the-flood-zone
  (declare (salience 20))
  (flood_above ?flood) (storage ?s&:(> ?s ?flood)) (flood_release ?flow)
  =>
  (assert (zone flood))
  (at-least release ?flow))

(defrule ration-severely
  (declare (salience 10))
  (storage ?s) (dead_below ?dead) (severe_below ?severe) (severe_share ?share) (demand ?demand)
  (test (< ?dead ?s ?severe))
  =>
  (assert (zone severe))
  (at-most release (* ?share ?demand)))

(defrule hedge
  (declare (salience 10))
  (storage ?s) (dead_below ?dead) (severe_below ?severe) (hedge_below ?hedge) (hedge_share ?share) (demand ?demand)
  (test (and (> ?s ?dead) (>= ?s ?severe) (< ?s ?hedge)))
  =>
  (assert (zone hedging))
  (at-most release (* ?share ?demand)))

(defrule meet-the-demand
  (storage ?s) (dead_below ?dead) (hedge_below ?hedge) (flood_above ?flood)
  (test (and (> ?s ?dead) (<= ?hedge ?s ?flood)))
  =>
  (assert (zone normal)))
