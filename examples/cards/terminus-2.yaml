# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: terminus-2
  version: "2.0.0"
  runner: {name: harbor, version: "0.26.0"}
about:
  title: Terminus-2 under Harbor 0.26.0
  summary: >-
    One loop that types keystrokes into a lasting terminal, and summarises its history as the
    window fills.
  license: Apache-2.0
  authors: Model-written for the harnesscard project
  limitations: >-
    Describes a job that names the agent and a model and sets nothing else. It was read from the
    source, not observed in a run. Paths in notes are under the package harbor.
models:
  primary:
    temperature: provider_default
    top_p: provider_default
    reasoning_effort: per_model
    thinking_budget_tokens: per_model
  summarizer:
    id: primary
execution:
  runtime: docker
  sandbox: container
  filesystem: sandbox
  network: per_task
  task_timeout_seconds: per_task
  step_timeout_seconds: 60
  max_steps: unlimited
  entry_point: harbor run
  max_cost_usd: unlimited
  timeout_multiplier: 1.0
  on_step_timeout: return_control
  step_timeout_kind: total
  image: per_task
  user: per_task
  resources:
    cpus: per_task
    memory_limit_mb: per_task
    storage_mb: per_task
  shell: persistent
tool:
  tools:
    bash_command: {source: harness}
    mark_task_complete: {source: harness, control: true}
  schema_style: verbose
  selection: all
  error_format: raw
  retryable_errors: none
  middleware: none
  calling: text
  parallel_calls: true
  open_list: false
  output_limit: {size: 10000, unit: bytes, keep: both_ends}
context:
  max_tokens: per_model
  ordering: chronological
  compaction:
    strategies: [summarize]
    trigger: {value: 8000, unit: tokens_free}
    keep_first: 1
    keep_unit: messages
  retrieval: none
  memory: none
  cache: per_model
  prompts:
    task:
      digest: sha256:89a3dc3a15752b748a99fb907c9251ab31a464e13386583fb48476b078b54a34
  reasoning_history: dropped
  rejected_replies: kept
  task_hints: none
scheduling:
  loop: react
  stopping: [submit, time_limit]
  retry: none
  escalation: [return_error]
  delegation: none
  rollback: none
  attempts: {count: 1}
  provider_max_attempts: 9
  max_format_errors: unlimited
  task_max_attempts: 1
  on_limit: submit_partial
observability:
  artifacts: [messages, tool_calls, token_usage, cost, timing, config, terminal_recording]
  trajectory_format: {name: atif, version: "1.8"}
  checkpoints: none
  traces: steps
  validation_logs: true
  failure_audit: inspectable
verification:
  output_parser: normalizing
  schema_validation: schema
  self_check: before_submit
  test_execution: model_initiated
  anomaly_detection: none
  final_validation: none
  drift_check: none
governance:
  permission_model: permissive
  rules: none
  side_effects: per_task
  secrets: per_task
  human_approval: none
notes:
  /harness:
    text: >-
      The agent reports 2.0.0 under old and new releases of Harbor alike, so the runner's version
      identifies the code.
    basis: default
  /models:
    text: >-
      Terminus2Options in agents/terminus_2/terminus_2.py leaves the temperature unset. A summary
      takes three calls to the evaluated model.
    basis: default
  /execution:
    text: >-
      Docker is the default in models/trial/config.py. Each task.toml gives the timeout, network,
      image, account and resources (models/task/config.py). There is no cost limit to set.
    basis: default
  /execution/step_timeout_seconds:
    text: >-
      The model chooses a wait for each command, which terminus_2.py caps at 60 s. The command is
      left running.
    basis: default
  /execution/max_steps:
    text: max_turns is unset, which the code spells as 1,000,000.
    basis: default
  /tool:
    text: >-
      A reply is JSON text with a list of keystrokes and a flag for completion. The tools have the
      names that the trajectory gives them. A task's MCP servers and skills are only described in
      the prompt.
    basis: default
  /tool/output_limit:
    text: From _limit_output_length in terminus_2.py.
    basis: default
  /context:
    text: >-
      interleaved_thinking is off, so reasoning is not sent back. A reply that does not parse
      stays in the chat.
    basis: default
  /context/compaction:
    text: >-
      From proactive_summarization_threshold. If the input overflows all the same, the latest
      messages are dropped until a summary fits.
    basis: default
  /context/cache:
    text: llms/utils.py sends cache markers to Anthropic's models only.
    basis: default
  /context/prompts:
    text: >-
      agents/terminus_2/templates/terminus-json-plain.txt, which is sent as the first user
      message. There is no system message.
    basis: default
  /scheduling:
    text: >-
      A trial that times out is still graded (models/trial/error_policy.py). The job's
      retry.max_retries is 0 (models/job/config.py).
    basis: default
  /scheduling/provider_max_attempts:
    text: Three tries in terminus_2.py, each of three in llms/lite_llm.py.
    basis: default
  /observability:
    text: >-
      models/trajectories/trajectory.py gives the version. record_terminal_session is on, and raw
      requests are not logged.
    basis: default
  /verification:
    text: >-
      agents/terminus_2/terminus_json_plain_parser.py checks the fields of a reply, closes
      unfinished JSON, and finds JSON among other text.
    basis: default
  /verification/self_check:
    text: The model must say twice in a row that the task is complete.
    basis: default
  /governance:
    text: >-
      There is no command filter or approval. Each task sets its own network and the variables of
      its container.
    basis: default
