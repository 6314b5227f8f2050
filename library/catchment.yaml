types:
  catchment:
    about: Daily runoff by GR4J (Perrin, Michel and Andréassian 2003). Its four parameters need calibrating.
    water: catchment
    resources:
      water: {is: weather.rain_and_melt, unit: mm/d, range: [0, null], about: Liquid water that reaches the ground.}
      potential_evaporation: {is: weather.evaporation, unit: mm/d, range: [0, null]}
      area: {unit: km2, range: [0, null]}
      x1: {unit: mm, value: 350, range: [1, null], about: The capacity of the soil store.}
      x2: {unit: mm/d, value: 0, about: The exchange with groundwater; a gain is positive.}
      x3: {unit: mm, value: 90, range: [1, null], about: The capacity of the routing store.}
      x4: {unit: d, value: 1.7, range: [0.5, 20], about: The time base of the unit hydrograph.}
      soil_start: {unit: "1", value: 0.3, range: [0, 1], about: How full the soil store is at the start.}
      routing_start: {unit: "1", value: 0.5, range: [0, 1], about: How full the routing store is at the start.}
      concentration: {over: substance, unit: mg/L, value: 0, range: [0, null], about: Of the substance in the runoff.}

      runoff: {unit: mm/d}
      actual_evaporation: {unit: mm/d}
      actual_exchange: {unit: mm/d}
      soil: {unit: mm, about: The soil store at the end of the day.}
      routing: {unit: mm, about: The routing store at the end of the day.}
      rain: {unit: m3/s}
      evaporation: {unit: m3/s}
      exchange: {unit: m3/s}
      outflow: {unit: m3/s}
      outflow_load: {over: substance, unit: kg/d, every: 1d, formula: outflow * concentration}
      volume:
        about: The water in both stores and on its way between them.
        unit: m3
        initial: (soil_start * x1 + routing_start * x3) * area
        every: 1d
        rate: rain + exchange - evaporation - outflow
    processes:
      gr4j: {every: 1d, module: gr4j.c}
      over_the_area:
        every: 1d
        formulas:
          rain: water * area
          evaporation: actual_evaporation * area
          exchange: actual_exchange * area
          outflow: runoff * area
