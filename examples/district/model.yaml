situ: 1
name: A nickel district through closure
about: >
  Which way of handling water, tailings and smelter gas keeps the lake and the towns' air clean at a fair cost?
  Every place, figure and permit here is made up.
time: {start: 2030-01-01, end: 2060-01-01}
include: [nature.yaml, mine.yaml, smelter.yaml, situ:cost]
sources: {permits: permits.sqlite}
substances: {file: substances.csv, name: name}

resources:
  background: {over: substance, unit: mg/L}
  settling: {over: substance, unit: 1/yr}
  closure: 2050-01-01
  operating: {values: flag, formula: time < closure}
  discount_rate: 4 %
  spent: {unit: MEUR, every: 1mo, formula: "sum(costs, present_value)", about: Discounted to 2030.}

objects:
  costs:
    objects:
      water:
        type: cost
        resources:
          capital: {is: concentrator.price}
          running: {formula: 0.08 EUR/m3 * lake.outlets.intake.flow + 0.1 EUR/m3 * pond.outlets.reclaim.flow}
      treatment:
        type: cost
        resources: {capital: {is: plant.price}, running: {formula: 0.45 EUR/m3 * plant.treated + plant.outlay}}
      cover:
        type: cost
        resources: {capital: {value: tailings.price * area(tailings)}, paid_on: {is: closure}}
      gas:
        type: cost
        resources: {capital: {is: smelter.price}, running: {formula: 40 EUR/t * smelter.captured}}

criteria:
  cost: {value: "sum(costs, present_value)", nominal: 100 MEUR, tolerance: 50 MEUR, better: lower}
  lake_nickel:
    about: The worst month of the thirty years, in a bad run of weather.
    value: highest(lake.nickel)
    nominal: 10 ug/L
    tolerance: 10 ug/L
    limit: 25 ug/L
    better: lower
    over: p90
  town_air:
    about: The hours in each year of operation with over 350 ug/m3 of sulphur dioxide, in the town that has more.
    value: max(towns, share(concentration > 350 ug/m3)) * (end - start) / (closure - start)
    nominal: 10 h/yr
    tolerance: 50 h/yr
    limit: 24 h/yr
    better: lower

charts:
  Nickel in the lake:
    show: lake.nickel
    fan: true
    limits: {permit: lake_nickel}
  Sulphur dioxide in the towns: towns.*.sulphur_dioxide
  The tailings pond:
    show: pond.volume
    unit: GL
    limits: {ceiling: pond.ceiling}
  The operator's regime: pond.regime

record: [spent, weather.precipitation, weather.temperature, weather.snow, "*.volume", "*.mass[ni]", "*.nickel", lake.concentration, "*.flow",
         river.outflow, "*.spill", "*.regime", "*.ceiling", "*.availability", "plant.sludge[ni]", "*.sulphur_dioxide", "*.present_value"]
