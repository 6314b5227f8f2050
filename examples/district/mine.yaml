about: The pit and the concentrator fill the tailings pond, which discharges to the river through the plant.
include: [situ:source, situ:pool, situ:path, situ:treatment, situ:equipment]

types:
  lime_lines: {type: equipment, resources: {machines: 2, crews: 1, time_to_failure: 90 d, time_to_repair: 4 d}}

objects:
  pit:
    type: pool
    flows_to: river
    geometry: {file: map.geojson, where: {name: pit}}
    tables: {area_at: {file: pit.csv}}
    resources:
      capacity: 60e6
      in_groundwater: {over: substance, unit: mg/L}
      in_runoff: {over: substance, unit: mg/L}
      groundwater: {unit: m3/s, formula: 0.06 m3/s * (1 - volume / capacity)}
      wall_runoff: {unit: m3/s, formula: "0.7 * weather.rain_and_melt * max(area() - surface, 0)"}
      inflow: {formula: groundwater + wall_runoff}
      inflow_load: {formula: groundwater * in_groundwater + wall_runoff * in_runoff}
    objects:
      outlets: {objects: {pumps: {type: outlet, flows_to: pond, resources: {demand: {formula: "if(operating, 0.2 m3/s, 0)"}}}}}

  concentrator:
    about: The water in the mills. Some stays in the pores of the tailings, and the rest goes on to the pond.
    type: tank
    flows_to: pond
    geometry: POINT(35.515 67.612)
    resources:
      ore: {unit: t/d, formula: "if(operating, 11000 t/d, 0)"}
      water: {unit: m3/s, formula: 2.2 m3/t * ore}
      leached: {over: substance, unit: g/t, about: What dissolves in the mills.}
      inflow_load: {formula: leached * ore}
      capacity: 3e4
      surface: 0
    objects:
      outlets: {objects: {pores: {type: outlet, resources: {demand: {formula: 0.3 m3/t * ore}}}}}
    one_of:
      fresh: {resources: {recycled: 0, price: 0 MEUR}}
      recycle: {resources: {recycled: 0.85, price: 9 MEUR}}

  tailings:
    about: The beach above the pond. Once fresh tailings no longer bury it, its sulphides weather and give up their metals.
    type: source
    flows_to: pond
    geometry: {file: map.geojson, where: {name: tailings}}
    resources:
      flow: {formula: 0.6 * weather.rain_and_melt * area()}
      per_nickel: {over: substance}
      concentration: {every: 1mo, formula: "per_nickel * lookup(time - closure, 0 yr, 0.3 mg/L, 6 yr, weathered)"}
    one_of:
      soil: {about: A layer of till against dust., resources: {weathered: 8 mg/L, price: 4 EUR/m2}}
      sealed: {about: A liner under till keeps out the air., resources: {weathered: 0.6 mg/L, price: 28 EUR/m2}}

  pond:
    type: pool
    flows_to: river
    geometry: {file: map.geojson, where: {name: pond}}
    tables: {area_at: {file: pond.csv}}
    resources:
      capacity: 8e6
      volume: {initial: 2e6}
      seepage_rate: 0.5
      decay_rate: {value: settling}
      nickel: {unit: ug/L, every: 1mo, formula: "mean(concentration[ni])", about: The mean of the month before.}
      ceiling: {unit: m3, range: [2e6, null], initial: 6e6, about: Above this volume the dam comes before the permit.}
      dam_safety: {ask: "What factor of safety does the survey of the dam give?", range: [0.5, 5]}
      regime: {values: [hold, restricted, normal, emergency]}
    objects:
      bed: {flows_to: ground}
      outlets:
        objects:
          reclaim: {type: outlet, flows_to: concentrator, resources: {priority: 1, demand: {formula: concentrator.recycled * concentrator.water}}}
          discharge: {type: outlet, flows_to: plant}
    processes:
      operator:
        every: 7d
        rules: operator.clp
        inputs: [volume as m3, ceiling as m3]
        outputs: {regime: regime, discharge: outlets.discharge.demand as m3/s}
      survey:
        about: The dam is surveyed only after an extreme flood, which some runs never see.
        when: total(weather.rain_and_melt, 7d) > 200 mm
        formulas: {ceiling: "if(dam_safety < 1.5, 5e6 m3, 6e6 m3)"}

  ground: {type: path, flows_to: river, resources: {travel_time: 2 yr, stages: 2}, about: The way of the pond's seepage.}

  plant:
    type: treatment
    flows_to: river
    geometry: POINT(35.562 67.598)
    resources: {floor: 20 ug/L, outlay: 0 EUR/d}
    one_of:
      none: {resources: {capacity: 0, price: 0 MEUR}}
      lime:
        resources: {capacity: 0.35, price: 22 MEUR, availability: {is: lines.availability}}
        objects: {lines: {type: lime_lines}}
      later:
        about: The same lime plant, built only when the lake calls for it.
        resources:
          capacity: {is: works.capacity}
          availability: {is: works.availability}
          outlay: {is: works.outlay}
          price: 0 MEUR
          stage:
            values: [planned, built]
            initial: planned
            every: 1mo
            rules: upgrade.clp
            inputs: {nickel: lake.nickel, was: prev(stage)}
        objects:
          works:
            chosen_by: stage
            one_of:
              planned: {resources: {capacity: 0 m3/s, availability: 1, outlay: 0 EUR/d}}
              built:
                resources:
                  capacity: 0.35 m3/s
                  availability: {is: lines.availability}
                  age: {unit: d, initial: 0, rate: 1}
                  outlay: {unit: EUR/d, formula: "if(age < 12 h, 22 MEUR / 1 d, 0)", about: The price is paid on the first day.}
                objects: {lines: {type: lime_lines}}
