about: The weather, and the way of the water from the uplands down the river to the lake and the towns.
include: [situ:weather, situ:catchment, situ:reach, situ:pool, situ:stack]

objects:
  weather:
    type: random_weather
    resources:
      latitude: 67.6
      wet_after_dry: 0.35
      wet_after_wet: 0.65
      wet_day_mean: {every: 1mo, formula: "lookup(month(), 3, 2.2 mm/d, 8, 4.8 mm/d, 12, 2.6 mm/d)"}
      annual_mean: -0.5
      amplitude: 13
      spread: 4

  wind:
    resources:
      speed: {unit: m/s}
      direction: {unit: deg}
      stability: {values: [A, B, C, D, E, F]}
    processes:
      blow: {every: 1h, module: wind.c, inputs: [weather.radiation]}

  uplands:
    type: catchment
    flows_to: river
    geometry: {file: map.geojson, where: {name: uplands}}
    resources: {area: {value: area()}, x1: 200, x3: 120, x4: 2.5, concentration: {value: background}}

  river:
    type: reach
    flows_to: lake
    geometry: {file: map.geojson, where: {name: river}}
    resources: {travel_time: 18 h, initial_flow: 1.5, nickel: {unit: ug/L, every: 1mo, initial: 0, formula: "mean(concentration[ni])"}}

  lake:
    type: tank
    geometry: {file: map.geojson, where: {name: lake}}
    resources:
      surface: {value: area()}
      capacity: {value: surface * 7 m}
      volume: {initial: capacity}
      mass: {initial: capacity * background}
      decay_rate: {value: settling * 3 / 8}
      fallout: {unit: kg/d, formula: mean(air.deposition) * surface, about: Nickel from the smelter.}
      inflow_load: {formula: {ni: fallout, cu: 0.6 * fallout, else: 0}}
      nickel: {unit: ug/L, every: 1mo, formula: "mean(concentration[ni])", about: The mean of the month before.}
    objects:
      air:
        type: receptor
        geometry: POINT(35.60 67.555)
        resources: {emission: {is: smelter.dust}, deposition_speed: 2 cm/s}
      outlets:
        objects:
          waterworks: {type: outlet, resources: {priority: 1, demand: {value: "250 L/person/d * sum(towns, people)"}}}
          intake: {type: outlet, flows_to: concentrator, resources: {demand: {formula: concentrator.water - pond.outlets.reclaim.flow}}}

  towns:
    each:
      file: towns.csv
      name: name
      x: longitude
      y: latitude
      type:
        type: receptor
        resources:
          people: {unit: person}
          sulphur_dioxide: {unit: ug/m3, every: 1mo, formula: mean(concentration), about: The mean of the month before.}
