types:
  source:
    about: Water that enters the site, such as a drain, a spring or a creek.
    water: source
    resources:
      flow: {unit: m3/s, range: [0, null]}
      concentration: {over: substance, unit: mg/L, value: 0, range: [0, null]}

      outflow: {unit: m3/s, formula: flow}
      outflow_load: {over: substance, unit: kg/d, formula: flow * concentration}
