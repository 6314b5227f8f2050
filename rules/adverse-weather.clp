; Cuts a plant's emissions by one of three regimes when still air threatens a town nearby.
;
; Method: graded cuts in adverse meteorological conditions, after the Russian guideline RD 52.04.52-85. The regimes here
; follow from the wind and the inversion alone, and have not been checked against that text.
;
; The model needs an object `towns` whose children have a geometry, and the plant needs one too.
;
; Inputs:
;   planned                           emission, in any unit, not negative
;   wind, weak_wind, calm_wind        speeds in one unit, with calm_wind <= weak_wind
;   inversion                         flag
;   reach                             metres within which a town counts: give it `as m`
;   first_cut, second_cut, third_cut  fractions of the planned emission, not negative
; Outputs:
;   regime                            one of usual, first, second, third
;   allowed                           emission: the planned one, moved by a bound of salience 10

(defrule air-is-moving
  (wind ?wind) (weak_wind ?weak)
  (test (>= ?wind ?weak))
  =>
  (assert (regime usual)))

(defrule look-for-towns
  (wind ?wind) (weak_wind ?weak) (reach ?reach)
  (test (< ?wind ?weak))
  =>
  (assert (exposed (> (length$ (within towns ?reach)) 0))))

(defrule nobody-is-exposed
  (exposed FALSE)
  =>
  (assert (regime usual)))

(defrule weak-wind
  (exposed TRUE) (inversion FALSE)
  =>
  (assert (regime first)))

(defrule weak-wind-under-an-inversion
  (exposed TRUE) (inversion TRUE) (wind ?wind) (calm_wind ?calm)
  (test (>= ?wind ?calm))
  =>
  (assert (regime second)))

(defrule calm-under-an-inversion
  (exposed TRUE) (inversion TRUE) (wind ?wind) (calm_wind ?calm)
  (test (< ?wind ?calm))
  =>
  (assert (regime third)))

(defrule emit-as-planned
  (planned ?planned)
  =>
  (assert (allowed ?planned)))

(defrule cut-the-emission
  (declare (salience 10))
  (planned ?planned)
  (or (and (regime first) (first_cut ?cut))
      (and (regime second) (second_cut ?cut))
      (and (regime third) (third_cut ?cut)))
  =>
  (at-most allowed (* ?planned (- 1 ?cut))))
