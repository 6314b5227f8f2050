;;; When to build the lime plant. The lake's nickel is the mean of the month before, in ug/L.

(defrule keep "A plant that is built stays." (was built) => (assert (stage built)))
(defrule build "The lake is halfway from its nominal 10 ug/L to its limit of 25."
  (was planned) (nickel ?c&:(>= ?c 17.5)) => (assert (stage built)))
(defrule wait (was planned) (nickel ?c&:(< ?c 17.5)) => (assert (stage planned)))
