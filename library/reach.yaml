types:
  reach:
    about: A stretch of river, with Muskingum routing. Dissolved substances mix fully in it and decay.
    water: reach
    resources:
      inflow: {unit: m3/s, range: [0, null]}
      inflow_load: {over: substance, unit: kg/d, value: 0, range: [0, null]}
      travel_time: {unit: d, range: [1e-6, null], about: Muskingum's K.}
      weight: {unit: "1", value: 0.2, range: [0, 0.5], about: Muskingum's X.}
      step: {unit: d, value: stated_step(1 d), about: The period of the reach's clock.}
      decay_rate: {over: substance, unit: 1/d, value: 0, range: [0, null], about: First-order loss of the substance.}
      initial_flow: {unit: m3/s, value: 0, range: [0, null], about: The steady flow before the start.}
      initial_concentration: {over: substance, unit: mg/L, value: 0, range: [0, null]}

      step_over_shortest:
        about: Muskingum routing gives negative flows if `step` is under 2 * travel_time * weight. Split the reach.
        unit: d
        value: step - 2 * travel_time * weight
        range: [-1e-12, null]
      step_under_longest:
        about: Muskingum routing oscillates if `step` is over 2 * travel_time * (1 - weight). Shorten the step.
        unit: d
        value: 2 * travel_time * (1 - weight) - step
        range: [-1e-12, null]

      outflow: {unit: m3/s}
      concentration: {over: substance, unit: mg/L}
      outflow_load: {over: substance, unit: kg/d}
      decay: {over: substance, unit: kg/d}
      volume: {unit: m3, initial: travel_time * initial_flow, every: step, rate: inflow - outflow}
      mass:
        over: substance
        unit: kg
        initial: travel_time * initial_flow * initial_concentration
        every: step
        rate: inflow_load - outflow_load - decay
    processes:
      muskingum:
        about: >
          Muskingum's storage, K (X inflow + (1 - X) outflow), is `volume` half a step on. Solving that for the outflow
          gives the same flows as the usual three coefficients. For water that comes between the ticks, the last
          step's inflow stands for the coming one's, which keeps the mean time of travel.
        every: step
        formulas:
          _wedge: travel_time * weight
          _known: inflow + _steady(outflow)
          _entering: _known + _late(total(outflow)) / step
          outflow: >
            max(0, min((volume + (step / 2 - _wedge) * _entering) / (travel_time - _wedge + step / 2), volume / step + _known))
      mixing:
        about: An implicit step, so that no rate of decay can take more than there is.
        over: substance
        every: step
        formulas:
          _rate: decay_rate + _decay()
          _kept: max(0, volume + (inflow + _steady(outflow) - outflow) * step)
          _coming: _late(total(outflow)) * min(1, travel_time / step)
          _diluting: _kept * (1 + _rate * step) + outflow * step + _rate * step * _coming
          _born: _made(decay, decay_rate)
          _present: max(0, mass + (inflow_load + _steady(outflow_load) + _born) * step)
          concentration: if(_diluting > 1 mL, _present / _diluting, 0)
          outflow_load: outflow * concentration
          decay: _rate * (_kept + _coming) * concentration
    with_links:
      resources:
        inflow: {value: 0}
        received: {unit: m3/s, formula: _links(outflow), about: What the links bring.}
        received_load: {over: substance, unit: kg/d, formula: _links(outflow_load)}
        made: {over: substance, unit: kg/d, about: What the decay of other substances makes of it.}
        volume: {rate: inflow + received - outflow}
        mass: {rate: inflow_load + received_load + made - outflow_load - decay}
      processes:
        mixing:
          formulas:
            made: _born
