types:
  treatment:
    about: A plant that removes a share of each substance from as much water as it can take. The rest passes untreated.
    water: treatment
    resources:
      inflow: {unit: m3/s, range: [0, null]}
      inflow_load: {over: substance, unit: kg/d, range: [0, null]}
      capacity: {unit: m3/s, range: [0, null]}
      removal: {over: substance, unit: "1", range: [0, 1], about: The share of the substance that is taken out of the treated water.}
      floor: {over: substance, unit: mg/L, value: 0, range: [0, null], about: The concentration below which it removes nothing.}
      availability: {unit: "1", value: 1, range: [0, 1], about: The share of the capacity that is in working order.}

      treated: {unit: m3/s}
      bypass: {unit: m3/s}
      removed: {over: substance, unit: kg/d}
      outflow: {is: inflow, unit: m3/s}
      outflow_load: {over: substance, unit: kg/d}
      sludge: {over: substance, unit: kg, initial: 0, rate: removed, about: All of the substance that has been removed.}
    processes:
      treat:
        formulas:
          _flow: inflow
          treated: min(_flow, capacity * availability)
          bypass: _flow - treated
      treat_loads:
        over: substance
        formulas:
          _flow: inflow
          _load: inflow_load
          _entering: if(_flow > 0, _load * (treated / _flow), 0)
          removed: clamp(_entering - floor * treated, 0, removal * _entering)
          outflow_load: _load - removed
    with_links:
      resources:
        inflow: {value: 0}
        inflow_load: {value: 0}
        received: {unit: m3/s, formula: _links(outflow), about: What the links bring.}
        received_load: {over: substance, unit: kg/d, formula: _links(outflow_load)}
        outflow: {formula: inflow + received}
      processes:
        treat:
          formulas:
            _flow: outflow
        treat_loads:
          formulas:
            _flow: outflow
            _load: inflow_load + received_load
