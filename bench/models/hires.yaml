situ: 1
about: HIRES (Schaefer, 1975), a stiff model of how plants respond to light, in many copies that are solved apart.
time: {start: 2021-01-01, end: 2021-01-01 + 321.8122 s, step: 32.18122 s, method: adaptive}
resources:
  copies: 500
objects:
  plants:
    each:
      count: copies
      type:
        resources:
          binding: {formula: 280 * y6 * y8}
          y1: {initial: 1, rate: (-1.71 * y1 + 0.43 * y2 + 8.32 * y3 + 0.0007) / 1 s}
          y2: {initial: 0, rate: (1.71 * y1 - 8.75 * y2) / 1 s}
          y3: {initial: 0, rate: (-10.03 * y3 + 0.43 * y4 + 0.035 * y5) / 1 s}
          y4: {initial: 0, rate: (8.32 * y2 + 1.71 * y3 - 1.12 * y4) / 1 s}
          y5: {initial: 0, rate: (-1.745 * y5 + 0.43 * y6 + 0.43 * y7) / 1 s}
          y6: {initial: 0, rate: (-binding + 0.69 * y4 + 1.71 * y5 - 0.43 * y6 + 0.69 * y7) / 1 s}
          y7: {initial: 0, rate: (binding - 1.81 * y7) / 1 s}
          y8: {initial: 0.0057, rate: (1.81 * y7 - binding) / 1 s}
