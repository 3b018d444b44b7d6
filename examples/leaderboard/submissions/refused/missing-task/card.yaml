# A simulated harness. The card is model-written.
spec: harnesscard/1.0
harness: {name: shell-agent, version: "1.0", runner: none}
about:
  summary: A simulated harness for the example leaderboard. The card is model-written.
execution:
  runtime: docker
  sandbox: container
  filesystem: sandbox
  network: none
  task_timeout_seconds: per_task
  timeout_multiplier: 1
  step_timeout_seconds: 60
  max_steps: 100
  entry_point: shell-agent run
tool:
  tools:
    bash: {source: harness}
    submit: {source: harness, control: true}
  open_list: false
  schema_style: verbose
  selection: all
  error_format: raw
  retryable_errors: none
  middleware: none
context:
  max_tokens: 128000
  ordering: chronological
  compaction: none
  retrieval: none
  memory: none
  cache: none
scheduling:
  loop: react
  stopping: [submit, step_limit, time_limit, context_overflow]
  retry: none
  escalation: [return_error]
  delegation: none
  rollback: none
  attempts: {count: 1}
observability:
  artifacts: [messages, tool_calls]
  trajectory_format: {name: atif, version: "1.7"}
  checkpoints: none
  traces: steps
  validation_logs: false
  failure_audit: inspectable
verification:
  output_parser: strict
  schema_validation: schema
  self_check: none
  test_execution: model_initiated
  anomaly_detection: none
  final_validation: none
governance:
  permission_model: permissive
  rules: none
  side_effects: [sandbox]
  secrets: not_provided
  human_approval: none
