types:
  path:
    about: >
      A pipe, a ditch or a way through the ground, which gives out what entered it `travel_time` ago. It starts empty.
      Its equations are solved exactly for an inflow that holds through each step.
    water: path
    resources:
      travel_time: {unit: d, range: [1e-6, null]}
      stages: {value: 0, range: [0, 1000], about: The number of equal mixed cells. With 0 it is a plug.}
      inflow: {unit: m3/s, value: 0, range: [0, null]}
      inflow_load: {over: substance, unit: kg/d, value: 0, range: [0, null]}
      decay_rate: {over: substance, unit: 1/d, value: 0, range: [0, null], about: First-order loss of the substance.}

      period: {unit: d, value: _period(), about: The length of its steps.}
      plug_time: {unit: d, value: "if(stages == 0, travel_time, 0)"}
      whole_steps:
        about: How many steps the water spends in a plug, rounded down.
        value: if(stages == 0, floor(travel_time / period + 1e-9), 0)
      tardy_share:
        about: The share of a plug's water that takes one step more.
        value: if(stages == 0 and travel_time / period > whole_steps + 1e-9, travel_time / period - whole_steps, 0)
      prompt_share:
        about: The share that leaves in the step in which it enters.
        value: if(whole_steps > 0, 0, max(0, 1 - tardy_share - sum(cells, member.entry_share)))

      received: {unit: m3/s, formula: _links(outflow), about: What the links bring.}
      received_load: {over: substance, unit: kg/d, formula: _links(outflow_load)}
      timely_load: {over: substance, unit: kg/d, about: 'What enters in this step, as far as that is known when it begins.'}
      late_load:
        about: The rest of what entered in the step before. This step makes up for its decay.
        over: substance
        unit: kg/d
        every: period
        formula: _delayed(inflow_load + received_load - timely_load, period)
      due_load: {over: substance, unit: kg/d, about: What a plug leaves of the load that entered `whole_steps` ago.}
      tardy_load: {over: substance, unit: kg/d, about: Likewise of the load that entered one step before that.}
      outflow: {unit: m3/s}
      outflow_load: {over: substance, unit: kg/d}
      decay: {over: substance, unit: kg/d}
      made: {over: substance, unit: kg/d, about: What the decay of other substances makes of it.}
      volume: {unit: m3, initial: 0, every: period, rate: inflow + received - outflow}
      mass:
        over: substance
        unit: kg
        initial: 0
        every: period
        rate: inflow_load + received_load + made - outflow_load - decay
    processes:
      carry:
        about: What the cells do not keep has come to the end.
        every: period
        formulas:
          _held: max(0, volume / dt)
          _due: >
            if(whole_steps > 0,
               (1 - tardy_share) * _delayed(inflow + received, whole_steps * period)
                 + tardy_share * _delayed(inflow + received, ceil(whole_steps + tardy_share) * period),
               (volume - sum(cells, member.kept_water)) / period)
          outflow: clamp(_due, 0, _held) + _at_once(prompt_share, inflow + _steady(outflow))
      enter:
        about: A stable substance in a long path can wait, so what enters may depend on what leaves.
        over: substance
        every: period
        formulas:
          timely_load: >
            _timely(if(prompt_share < 1e-9 and decay_rate + _decay() == 0, 0, 1), inflow_load + _steady(outflow_load))
      reach_the_end:
        about: The tardy water leaves first in a step. Each share meets the present rate up to its mean time of leaving.
        over: substance
        every: period
        formulas:
          due_load: >
            _left(if(whole_steps > 0, _delayed(inflow_load + received_load, whole_steps * period),
                     if(stages == 0, timely_load, 0)),
                  decay_rate, plug_time, (1 + tardy_share) / 2 * period)
          tardy_load: >
            _left(_delayed(inflow_load + received_load, ceil(tardy_share) * (whole_steps + 1) * period),
                  decay_rate, ceil(tardy_share) * plug_time, tardy_share / 2 * period)
      carry_loads:
        about: >
          A plug loses what would decay if nothing left it, less what would have decayed of that which does leave.
          The cells lose their rate times their mean content.
        over: substance
        every: period
        formulas:
          _if_none_left: >
            _decayed(mass / period - late_load, decay_rate, period)
              + _mean_decayed(timely_load - late_load, decay_rate, period) + 2 * _mean_decayed(late_load, decay_rate, 2 * period)
          _after_leaving: >
            _mean_decayed(tardy_load, decay_rate, period)
              + (1 - tardy_share) * _mean_decayed(due_load - tardy_load, decay_rate, (1 - tardy_share) * period)
              + if(whole_steps > 0, 0,
                   2 * _mean_decayed(late_load, decay_rate, 2 * period)
                     - (1 + tardy_share) * _mean_decayed(late_load, decay_rate, (1 + tardy_share) * period)
                     - (1 - tardy_share) * _decayed(late_load, decay_rate, tardy_share * period))
          made: _made(decay, decay_rate)
          _present: max(0, mass / period) + timely_load + made
          decay: >
            clamp(if(stages == 0, _if_none_left - _after_leaving, (decay_rate + _decay()) * sum(cells, member.mean_content)),
                  0, _present)
          _due: >
            if(stages == 0,
               (1 - tardy_share) * (due_load + if(whole_steps > 0, 0, _left(late_load, decay_rate, tardy_share * period)))
                 + tardy_share * tardy_load,
               _present - decay - sum(cells, member.entry_share * timely_load + (member.kept + member.timely_change) / period))
          outflow_load: clamp(_due, 0, _present - decay)
    objects:
      cells:
        about: >
          In one step, the number of cells that a drop passes has Poisson's distribution. That solves the cells' equations
          exactly, however long the step is.
        resources:
          passed: {value: stages * period / travel_time, about: The mean of that number.}
        each:
          count: floor(clamp(stages, 0, 1000))
          type:
            resources:
              weight:
                about: The chance of passing exactly `index - 1` cells in a step.
                value: if(index == 1, exp(-passed), sum(upstream, member.weight) * passed / max(index - 1, 1))
              beyond:
                about: The chance of passing more.
                value: max(0, if(index == 1, 1, sum(upstream, member.beyond)) - weight)
              entry_share:
                about: Of what enters the path during a step, the share that is in this cell at its end.
                value: beyond / passed
              kept_water: {unit: m3, every: period, formula: "_spread(member.water, member.weight)"}
              water:
                unit: m3
                initial: 0
                every: period
                as_written: true
                rate: entry_share * (inflow + received) + (kept_water - water) / period
              late_change:
                about: What decay had done to this cell's share of `late_load` when the step began.
                over: substance
                unit: kg
                every: period
                formula: >
                  (passed * sum(upstream, member.late_change)
                     + period * weight * (late_load - _left(late_load, decay_rate, period))
                     - period * (decay_rate + _decay()) * entry_share * late_load * period
                     + period * _made((decay_rate + _decay()) * (late_change + entry_share * late_load * period), decay_rate))
                  / (passed + (decay_rate + _decay()) * period)
              timely_change:
                about: What it does to the share of `timely_load` by the step's end.
                over: substance
                unit: kg
                every: period
                formula: >
                  (passed * sum(upstream, member.timely_change)
                     + period * weight * (timely_load - _left(timely_load, decay_rate, period))
                     - period * (decay_rate + _decay()) * entry_share * timely_load * period
                     + period * _made((decay_rate + _decay()) * (timely_change + entry_share * timely_load * period), decay_rate))
                  / (passed + (decay_rate + _decay()) * period)
              moved:
                over: substance
                unit: kg
                every: period
                formula: _spread(member.content + member.late_change, member.weight)
              kept: {over: substance, unit: kg, every: period, formula: "_left(moved, decay_rate, period)"}
              mean_content:
                about: The mean over the step, which follows from the cell's balance. It includes the step that `late_load` missed.
                over: substance
                unit: kg
                every: period
                formula: >
                  (passed * sum(upstream, member.mean_content)
                     + (if(index == 1, 1, 0) - entry_share) * (timely_load + late_load) * period
                     + content - kept - timely_change
                     + period * _made((decay_rate + _decay()) * mean_content, decay_rate))
                  / (passed + (decay_rate + _decay()) * period)
              content:
                over: substance
                unit: kg
                initial: 0
                every: period
                as_written: true
                rate: entry_share * (inflow_load + received_load) + (kept + timely_change - content) / period
