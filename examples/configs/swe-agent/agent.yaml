agent:
  templates:
    system_template: You maintain a Python library.
    instance_template: "Resolve this issue: {{problem_statement}}"
  tools:
    execution_timeout: 90
    bundles:
      - path: tools/submit
      - path: tools/notes
  history_processors:
    - type: last_n_observations
      n: 6
  model:
    name: example/model-a
    per_instance_call_limit: 60
    temperature: 0.2
