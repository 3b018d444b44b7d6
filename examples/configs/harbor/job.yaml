job_name: example
n_attempts: 3
n_concurrent_trials: 8
timeout_multiplier: 2
retry:
  max_retries: 1
environment:
  type: docker
agents:
  - name: terminus-2
    model_name: example/model-a
    kwargs:
      max_turns: 120
      temperature: 0.2
      reasoning_effort: high
  - name: codex
    model_name: example/model-a
    kwargs:
      version: 0.63.0
datasets:
  - path: tasks
