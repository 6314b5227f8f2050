# The slopes that drain to the pond. The file that includes this one supplies the rain.
objects:
  slopes:
    resources:
      area: 40 ha
      runs_off: {value: 0.3, about: The share of the rain that reaches the ditch.}
      drains_in: {value: 15 d, about: How long the water takes to get there.}
      water: {unit: m3, initial: 2000, rate: runs_off * rain * area - flow}
      flow: {unit: m3/d, formula: water / drains_in}
