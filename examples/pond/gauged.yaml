situ: 1
name: The ditch above the pond
about: Two years of rain, and of flow at a weir. All the data is made up.
time: {start: 2021-01-01, end: 2023-01-01}
include: [catchment.yaml]

resources:
  rain: {unit: mm/d, data: {file: rain.csv, column: rain}}

vary:
  slopes.runs_off: [0.1, 0.9]
  slopes.drains_in: {range: [2, 60], scale: log}
observations:
  first_year: {of: slopes.flow, data: {file: weir.csv, column: flow}, from: 2021-02-01, to: 2022-01-01, transform: log}
  second_year: {of: slopes.flow, data: {file: weir.csv, column: flow}, from: 2022-01-01, transform: log, weight: 0}
charts:
  Flow at the weir: {observations: [first_year, second_year], scale: log}
