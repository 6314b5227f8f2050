; Discharges as much effluent as keeps the river below the outfall within a limit.
;
; Method: a steady mass balance with complete mixing, solved for the effluent's flow:
;   (river_flow * upstream_level + discharge * effluent_level) / (river_flow + discharge) <= limit
; For its use in permits see the U.S. EPA's NPDES Permit Writers' Manual (EPA-833-K-10-001, 2010), against which these
; rules have not been checked.
;
; Inputs, flows in one unit and concentrations in another:
;   wanted          flow that the operator would like to discharge, not negative
;   river_flow      flow above the outfall
;   upstream_level  concentration above the outfall
;   effluent_level  concentration of the effluent
;   limit           concentration allowed after mixing
; Outputs:
;   permit          one of free, limited, closed
;   discharge       flow: the wanted one, moved by bounds of salience 10

(defrule discharge-as-wanted
  (wanted ?wanted)
  =>
  (assert (discharge ?wanted)))

(defrule effluent-meets-the-limit
  (effluent_level ?effluent) (limit ?limit)
  (test (<= ?effluent ?limit))
  =>
  (assert (permit free)))

(defrule river-has-no-room
  (declare (salience 10))
  (effluent_level ?effluent) (upstream_level ?upstream) (limit ?limit)
  (test (and (> ?effluent ?limit) (>= ?upstream ?limit)))
  =>
  (assert (permit closed))
  (at-most discharge 0.0))

(defrule find-the-room
  (effluent_level ?effluent) (upstream_level ?upstream) (limit ?limit) (river_flow ?river)
  (test (< ?upstream ?limit ?effluent))
  =>
  (assert (room (/ (* ?river (- ?limit ?upstream)) (- ?effluent ?limit)))))

(defrule dilution-is-enough
  (room ?room) (wanted ?wanted&:(<= ?wanted ?room))
  =>
  (assert (permit free)))

(defrule fill-the-room
  (declare (salience 10))
  (room ?room) (wanted ?wanted&:(> ?wanted ?room))
  =>
  (assert (permit limited))
  (at-most discharge ?room))
