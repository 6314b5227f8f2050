types:
  tank:
    about: >
      A fully mixed body of water. In each step, evaporation, seepage and the outlets take from what it holds, in that
      order. Then the inflows mix in, and what passes the capacity spills. The substances decay throughout.
    water: pool
    resources:
      capacity: {unit: m3, range: [0.001, null], about: The volume at which it spills.}
      surface: {unit: m2, range: [0, null], about: The area of the water.}
      inflow: {unit: m3/s, value: 0, range: [0, null]}
      inflow_load: {over: substance, unit: kg/d, value: 0, range: [0, null]}
      rain_rate: {is: weather.rain_and_melt, unit: mm/d, range: [0, null]}
      evaporation_rate: {is: weather.evaporation, unit: mm/d, range: [0, null]}
      seepage_rate: {unit: mm/d, value: 0, range: [0, null], about: The loss through the bed for each unit of surface.}
      decay_rate:
        about: First-order decay or settling of the substance.
        over: substance
        unit: 1/d
        value: 0
        range: [0, null]

      # No flow takes more than there is, so with `as_written` the steps are spared the check for overshooting.
      volume:
        unit: m3
        initial: 0
        range: [0, null]
        as_written: true
        rate: inflow + rain - evaporation - seepage - withdrawal - spill
      mass:
        over: substance
        unit: kg
        initial: 0
        range: [0, null]
        as_written: true
        rate: inflow_load - seepage_load - withdrawal_load - decay - spill_load
      concentration: {over: substance, unit: mg/L, about: It is 0 while the pool is dry; the substance waits on the bed.}
      rain: {unit: m3/s}
      evaporation: {unit: m3/s}
      seepage: {unit: m3/s}
      withdrawal: {unit: m3/s, about: What the outlets take.}
      spill: {unit: m3/s}
      seepage_load: {over: substance, unit: kg/d}
      withdrawal_load: {over: substance, unit: kg/d}
      decay: {over: substance, unit: kg/d}
      spill_load: {over: substance, unit: kg/d}
      turnover:
        about: >
          The outlets ask for more than the capacity in one step, so the pool spills water that they would have taken.
          Shorten `time.step`, or give the pool a shorter `step` of its own.
        range: [null, 1]
    objects:
      outlets:
        about: Its children are of the type `outlet`.
        resources:
          available: {unit: m3/s, about: The most that they can take in this step. An outlet elsewhere cannot see it.}
        with_children:
          resources:
            inflow_so_far: {unit: m3, initial: 0}
            false_spill: {unit: m3, initial: 0, about: What has spilled that shorter steps would have given to the outlets.}
          processes:
            step_check:
              about: Early in a run, the inflow so far stands for that of the whole run at the same pace.
              as_written: true
              formulas:
                inflow_so_far: prev(inflow_so_far) + (inflow + rain + _steady(outflow)) * dt
                false_spill: >
                  prev(false_spill) + dt * _when_full(
                    if(spill > 0, clamp(sum(outlets, member.demand) - withdrawal, 0, spill), 0),
                    if(time > start and volume > prev(volume),
                       clamp(sum(outlets, member.demand) - prev(withdrawal), 0, prev(spill)), 0))
                _: _false_spill(false_spill > 0 and false_spill * (time - start + dt) > 0.01 * inflow_so_far * (end - start))
    processes:
      losses:
        formulas:
          _held: if(volume >= 1 L, volume / dt, 0)  # less is a residue of rounding, which must not carry off the substance
          rain: rain_rate * surface
          evaporation: min(evaporation_rate * surface, _held)
          seepage: min(seepage_rate * surface, _held - evaporation)
          outlets.available: _held - evaporation - seepage
      dissolve:
        over: substance
        formulas:
          _wet: volume >= 1 L
          # Near 1e-308, numbers lose their digits.
          concentration: if(_wet and mass > 1e-200 kg, min((mass / volume) as mg/L, _solubility()), 0)
          seepage_load: seepage * concentration
      overflow:
        about: Water that comes between two ticks has not come yet, and spills at the next.
        formulas:
          withdrawal: sum(outlets, member.flow)
          _water: volume / dt + inflow + _steady(outflow) + rain - evaporation - seepage - withdrawal
          spill: max(0, _water - capacity / dt)
          turnover: if(spill > 0, sum(outlets, member.demand) * dt / capacity, 0)
      decay_and_spill_loads:
        over: substance
        formulas:
          withdrawal_load: withdrawal * concentration
          _mixed: max(0, mass / dt + inflow_load + _steady(outflow_load) - seepage_load - withdrawal_load - 1e-200 kg/d)
          _born: _made(decay, decay_rate)
          _present: (_mixed + _born) * (1 - 1e-13)  # a trace stays behind, so that rounding cannot take more than there is
          # Flows come and go at an even pace while the substance decays, so a steady state is exact at any step.
          # For what links bring between the ticks, the last step's load stands for the coming one's.
          _unspilled: >
            _decayed(mass / dt, decay_rate) - _parents_decayed(spill_load, decay_rate) + _mean_decayed(
              inflow_load + _steady(outflow_load) + _late(total(outflow_load) / dt) - seepage_load - withdrawal_load, decay_rate)
          # What stood above the capacity at the tick spills as it is. This is the share of the spill that did not.
          _new: if(_late(1) > 0 and spill > 0, clamp(1 - (volume - capacity) / (spill * dt), 0, 1), 1)
          spill_load: >
            if(spill > 0, min(_present, spill * min(_solubility(),
              max(0, _present - _unspilled * _new - if(_new < 1, _born * (1 - _new), 0))
                / (spill - _own_decayed(spill * _new, decay_rate) + capacity / dt))), 0)
          decay: min(_present - spill_load, max(0, _unspilled - _own_decayed(spill_load, decay_rate)))
          _: _fast_decay(_late(1) > 0 and (decay_rate + _decay()) * dt > 1 and _unspilled > _present - spill_load + 1e-100 kg/d)
    with_links:
      resources:
        received: {unit: m3/s, formula: _links(outflow), about: What the links bring.}
        received_load: {over: substance, unit: kg/d, formula: _links(outflow_load)}
        made: {over: substance, unit: kg/d, about: What the decay of other substances makes of it.}
        solid: {over: substance, unit: kg, about: The part of `mass` that is not dissolved.}
        outflow: {is: spill}
        outflow_load: {over: substance, is: spill_load}
        volume: {as_written: true, rate: inflow + received + rain - evaporation - seepage - withdrawal - spill}
        mass:
          as_written: true
          rate: inflow_load + received_load + made - seepage_load - withdrawal_load - decay - spill_load
      objects:
        bed:
          about: The seepage follows its link.
          water: bed
          resources:
            outflow: {is: seepage}
            outflow_load: {over: substance, is: seepage_load}
      processes:
        dissolve:
          formulas:
            solid: if(_wet and concentration < _solubility(), 0, max(0, mass - concentration * volume))
        decay_and_spill_loads:
          formulas:
            made: _born

  pool:
    about: A pond, pit or reservoir. It is a tank whose surface follows from a table of volume and area.
    type: tank
    tables:
      area_at: {x: volume as m3, y: area as m2, rising: true}  # each pool adds `tables: {area_at: {file: FILE}}`
    resources:
      surface: {formula: "area_at(min(volume, capacity))"}

  outlet:
    about: A withdrawal, listed among a pool's `outlets`. Equal priorities share a shortage in proportion to demand.
    water: outlet
    resources:
      demand: {unit: m3/s, range: [0, null]}
      priority: {value: 0, about: The higher is served first.}
      flow: {unit: m3/s}
      load: {over: substance, unit: kg/d, formula: flow * concentration}
    processes:
      serve:
        formulas:
          _ahead: sum(outlets, if(member.priority > self.priority, member.demand, 0))
          _alongside: sum(outlets, if(member.priority == self.priority, member.demand, 0))
          flow: if(demand > 0, demand * clamp((available - _ahead) / _alongside, 0, 1), 0)
    with_links:
      resources:
        outflow: {is: flow}
        outflow_load: {over: substance, is: load}
