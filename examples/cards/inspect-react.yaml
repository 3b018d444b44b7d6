# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: inspect-react
  version: "0.3.298"
  runner: none
about:
  title: Inspect's react agent with a shell
  summary: Inspect's built-in loop with the bash tool, in the default Docker sandbox.
  url: https://github.com/UKGovernmentBEIS/inspect_ai
  license: MIT
  authors: Model-written for the harnesscard project
  limitations: >-
    Describes a task with solver=react(tools=[bash()]) and sandbox="docker", no compose file or
    Dockerfile, and no other setting. Real tasks set limits and tools of their own. It was read
    from the source, not observed in a run. Paths in notes are under the package inspect_ai.
models:
  primary:
    temperature: provider_default
    top_p: provider_default
    max_output_tokens: per_model
    reasoning_effort: per_model
    thinking_budget_tokens: per_model
execution:
  runtime: docker
  sandbox: container
  filesystem: sandbox
  network: none
  task_timeout_seconds: unlimited
  step_timeout_seconds: unlimited
  max_steps: unlimited
  entry_point: inspect eval
  max_cost_usd: unlimited
  max_total_tokens: unlimited
  max_messages: unlimited
  image: python:3.12-bookworm
  shell: fresh
tool:
  tools:
    bash: {source: harness}
    submit: {source: harness, control: true}
  schema_style: verbose
  selection: all
  error_format: raw
  retryable_errors: none
  middleware: none
  calling: native
  parallel_calls: true
  open_list: false
  output_limit: {size: 16384, unit: bytes, keep: both_ends}
context:
  max_tokens: per_model
  ordering: chronological
  compaction: none
  retrieval: none
  memory: none
  cache: per_model
  prompts:
    system:
      digest: sha256:d30e3332869c63818c0866988bc7bb4005498362953b144626988a328263bdf5
  reasoning_history: per_model
  rejected_replies: kept
scheduling:
  loop: react
  stopping: [submit, context_overflow, refusal]
  retry: none
  escalation: [return_error]
  delegation: none
  rollback: none
  attempts: {count: 1}
  provider_max_attempts: unlimited
  max_format_errors: unlimited
  task_max_attempts: 1
observability:
  artifacts: [messages, tool_calls, token_usage, timing, config]
  trajectory_format: {name: inspect, version: "2"}
  checkpoints: none
  traces: steps
  validation_logs: true
  failure_audit: inspectable
verification:
  output_parser: normalizing
  schema_validation: schema
  self_check: none
  test_execution: model_initiated
  anomaly_detection: none
  final_validation: none
  drift_check: none
governance:
  permission_model: permissive
  rules: none
  side_effects: [sandbox]
  secrets: not_provided
  human_approval: none
notes:
  /models/primary:
    text: >-
      "GenerateConfig" leaves sampling unset (model/_generate_config.py). Some providers' classes
      fill in an output cap.
    basis: default
  /execution:
    text: >-
      Every limit of a task is unset (log/_log.py). bash() has no timeout and starts a process for
      each call (tool/_tools/_execute.py).
    basis: default
  /execution/network:
    text: >-
      The generated compose file names the image and turns the network off
      (util/_sandbox/docker/config.py).
    basis: default
  /tool:
    text: >-
      agent/_react.py adds "submit". Inspect gives each error a class in its log, but the model
      sees only the message.
    basis: default
  /tool/output_limit:
    text: From truncate_tool_output in model/_call_tools.py.
    basis: default
  /context:
    text: >-
      "compaction" and "truncation" are off, so a full window ends the agent. Each provider's
      class decides on cache markers and on how much reasoning is sent back (model/_model.py).
    basis: default
  /context/prompts:
    text: >-
      From DEFAULT_ASSISTANT_PROMPT, a line end and DEFAULT_SUBMIT_PROMPT from agent/_types.py, as
      agent/_react.py joins them.
    basis: default
  /scheduling:
    text: >-
      After a reply with no call the model is urged on, without end. Three refusals in a row end
      the agent (agent/_react.py). max_retries and retry_on_error are unset.
    basis: default
  /scheduling/attempts:
    text: Above 1, the task's scorer would tell the agent that an answer was wrong.
    basis: default
  /observability:
    text: >-
      The .eval log holds every event, but raw API bodies only for the first few calls and for
      errors (log/_log.py).
    basis: default
  /verification:
    text: >-
      model/_call_tools.py recovers arguments that have stray quotes or are not a JSON object,
      then checks them against the tool's schema.
    basis: default
  /governance:
    text: >-
      "approval" and "review" are unset, and the generated compose file passes no variables.
    basis: default
