about: A Gaussian plume. A stack looks for an object named `wind`, and a receptor for one named `stack`.
types:
  stack:
    about: >
      A buoyant point source. The wind profile and Briggs's final rise are the rural ones of the ISC3 user's guide,
      volume II (EPA-454/B-95-003b).
    resources:
      emission: {unit: g/s, range: [0, null]}
      height: {unit: m, range: [1, 500]}
      diameter: {unit: m, range: [0, 30], about: Inside the top.}
      exit_speed: {unit: m/s, range: [0, 100]}
      exit_temperature: {unit: K, range: [200, 2000]}
      air_temperature: {is: weather.temperature, unit: K, range: [180, 335]}
      wind_speed:
        is: wind.speed
        unit: m/s
        range: [1, null]
        about: The wind at 10 m. A Gaussian plume does not describe a calm, so it must be at least 1 m/s.
      wind_from: {is: wind.direction, unit: deg, range: [0, 360], about: Clockwise from north.}
      stability: {is: wind.stability, values: [A, B, C, D, E, F], about: Pasquill's class.}

      plume_speed: {unit: m/s, about: The wind at the top of the stack.}
      plume_height: {unit: m, about: The stack's height and the plume's rise.}
    processes:
      rise: {every: 1h, module: plume_rise.c}

  receptor:
    about: A point on the ground, under the plume of `stack`. The spreads are those of Briggs (1973) for open country.
    resources:
      emission: {is: stack.emission, unit: g/s, range: [0, null]}
      deposition_speed: {unit: cm/s, value: 0, range: [0, 10], about: The dry deposition velocity.}
      stack_distance:
        about: Briggs's spreads hold from 100 m to 10 km from the stack.
        unit: m
        value: distance(stack, self)
        range: [100, 10000]
      stack_bearing: {unit: deg, value: "bearing(stack, self)", about: From the stack to here.}

      concentration: {unit: ug/m3}
      deposition: {unit: mg/m2/d}
    processes:
      plume:
        every: 1h
        module: plume.c
        inputs: [stack.plume_speed, stack.plume_height, stack.wind_from, stack.stability,
                 stack.height, stack.diameter, stack.exit_speed, stack.exit_temperature, stack.air_temperature]
