; (wkt (self)) is this well's place in the model's crs: longitude and latitude.
(defrule ask-for-the-strictest-permit
  =>
  (assert (permitted (sql-value gis
    "SELECT min(most) FROM permits JOIN wetlands ON wetland = name
     WHERE in_force @> $2::date
       AND ST_DWithin(ST_Transform(geom, 4326)::geography, ST_GeogFromText($1), reach)"
    (wkt (self)) (now)))))

; Wells that stand close together draw on the same water: each neighbour costs a fifth more.
(defrule share-the-aquifer
  (capacity ?capacity)
  (spacing ?spacing)
  =>
  (assert (allowed (/ ?capacity (+ 1 (* 0.2 (length$ (within wells ?spacing))))))))

(defrule keep-to-the-permit
  (permitted ?most&~nil)
  =>
  (at-most allowed ?most))
