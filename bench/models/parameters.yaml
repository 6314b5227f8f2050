# A made-up pond with three parameters, and a short run, so that the cost of starting it shows.
situ: 1
time: {start: 2020-01-01, end: 2020-01-31}
objects:
  pond:
    resources:
      catchment: 2 km2
      runoff: 1 mm/d
      residence: 10 d
      inflow: {unit: m3/d, formula: catchment * runoff * (1 + sin(doy()))}
      volume: {unit: m3, initial: 0 m3, rate: inflow - volume / residence}
criteria:
  peak: {value: highest(pond.volume), nominal: 20000 m3, tolerance: 5000 m3}
