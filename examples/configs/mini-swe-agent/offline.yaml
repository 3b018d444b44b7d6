agent:
  step_limit: 40
environment:
  run_args: [--rm, --network, none, --memory, 4g]
