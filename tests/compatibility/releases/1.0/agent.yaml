step_limit: 250
