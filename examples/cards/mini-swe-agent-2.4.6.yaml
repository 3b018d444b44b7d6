# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: mini-swe-agent
  version: "2.4.6"
  runner: none
about:
  title: mini-swe-agent 2.4.6 on SWE-bench
  summary: >-
    One loop with a single shell tool and an uncut history, as its SWE-bench config sets it up.
  url: https://github.com/SWE-agent/mini-swe-agent
  license: MIT
  authors: Model-written for the harnesscard project
  limitations: >-
    Describes config/benchmarks/swebench.yaml with no overrides and no MSWEA_ variables set. It
    was read from the source, not observed in a run. Paths in notes are under src/minisweagent/.
models:
  primary:
    temperature: provider_default
    top_p: provider_default
    max_output_tokens: provider_default
    reasoning_effort: per_model
    thinking_budget_tokens: per_model
execution:
  runtime: docker
  sandbox: container
  filesystem: sandbox
  network: open
  task_timeout_seconds: 7200
  step_timeout_seconds: 60
  max_steps: 250
  entry_point: mini-extra swebench
  max_cost_usd: 3.0
  on_step_timeout: kill
  step_timeout_kind: total
  image: per_task
  shell: fresh
  repository_history: undisclosed
tool:
  tools:
    bash: {source: harness}
  schema_style: verbose
  selection: all
  error_format: raw
  retryable_errors: none
  middleware: none
  calling: native
  parallel_calls: true
  open_list: false
  output_limit: {size: 10000, unit: characters, keep: both_ends}
context:
  max_tokens: per_model
  ordering: chronological
  compaction: none
  retrieval: none
  memory: none
  cache: per_model
  prompts:
    system:
      digest: sha256:06f6dd6ea8671220762ff4a4916bd0aeb4fb2adfb084469a803e2fa841018efe
    task:
      digest: sha256:8826e3fbabc7733ad4d118654bbd392c2a4e0f1931d55f9c62235d33bd494196
    observation:
      digest: sha256:4cd54626f03be2dd572eeffbe31d9421d73c167d4feb79dc3c1b4336d0568e31
    format_error:
      digest: sha256:0f35cfbd448dd46e17e80b571d346256d4a75cd5ceffafc5c0d088ed0e1c0d9a
  reasoning_history: kept
  rejected_replies: dropped
  task_hints: none
scheduling:
  loop: react
  stopping: [submit, step_limit, time_limit, cost_limit, context_overflow, repeated_errors]
  retry: none
  escalation: [return_error]
  delegation: none
  rollback: none
  attempts: {count: 1}
  provider_max_attempts: 10
  max_format_errors: 3
  on_limit: fail
observability:
  artifacts: [messages, tool_calls, patches, token_usage, cost, timing, config]
  trajectory_format: {name: mini-swe-agent, version: "1.1"}
  checkpoints: none
  traces: steps
  validation_logs: true
  failure_audit: inspectable
verification:
  output_parser: strict
  schema_validation: schema
  self_check: none
  test_execution: model_initiated
  anomaly_detection: none
  final_validation: none
  drift_check: none
governance:
  permission_model: permissive
  rules: none
  side_effects: [sandbox, external]
  secrets: not_provided
  human_approval: none
extensions:
  mini-swe-agent:
    interpreter: bash -c
    sets_bash_env: true
notes:
  /models/primary:
    text: >-
      model.model_kwargs sets no sampling setting. Version 2.0.0 still set the temperature to 0.
      Reasoning effort is added there for each model.
    basis: config
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/config/benchmarks/swebench.yaml
  /execution:
    text: >-
      Each command is a new "docker exec". The container is started with no network flag, mount or
      resource limit. A timeout kills "docker exec", which may leave the command running inside.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/environments/docker.py
  /execution/runtime:
    text: From environment.environment_class.
    basis: config
  /execution/task_timeout_seconds:
    text: >-
      container_timeout is 2 h. The loop is not told, but no command runs after that, so nothing
      can be submitted.
    basis: default
  /execution/step_timeout_seconds:
    text: From environment.timeout.
    basis: config
  /execution/max_steps:
    text: From agent.step_limit. Rejected replies count.
    basis: config
  /execution/entry_point:
    text: The batch runner, which also picks each task's image.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/run/benchmarks/swebench.py
  /execution/max_cost_usd:
    text: From agent.cost_limit. It is checked before each call, so the last call overshoots it.
    basis: config
  /execution/repository_history:
    text: The harness removes nothing, so this depends on the task images.
  /tool:
    text: >-
      A reply holds one or more calls of the function "bash", which run in turn. The model is
      shown each output and exit code.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/models/utils/actions_toolcall.py
  /tool/output_limit:
    text: model.observation_template keeps 5,000 characters from each end.
    basis: config
  /context:
    text: >-
      The whole history is sent at every step, with the reasoning that came with each reply. Of a
      rejected reply only the format error is kept. The task is the problem statement alone.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/models/litellm_model.py
  /context/cache:
    text: Cache markers are sent only where the model's name looks like Claude's.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/models/__init__.py
  /context/prompts:
    text: >-
      From agent.system_template, agent.instance_template, model.observation_template and
      model.format_error_template.
    basis: config
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/config/benchmarks/swebench.yaml
  /scheduling:
    text: >-
      A marker on the first line of a command's output submits the rest of it. A limit or a full
      context ends the attempt with no patch.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/agents/default.py
  /scheduling/provider_max_attempts:
    text: The default of MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT.
    basis: default
  /scheduling/max_format_errors:
    text: From max_consecutive_format_errors, which the config leaves at its default.
    basis: default
  /observability:
    text: >-
      One JSON file a task holds the messages, format errors included, with each raw reply, the
      config and the submission. Raw requests are not stored.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v2.4.6/src/minisweagent/agents/default.py
  /verification:
    text: >-
      A reply is rejected if it has no call, or a call that is not "bash" with a "command".
      Nothing checks the submission.
    basis: default
  /governance:
    text: >-
      The batch agent runs every command without asking. forward_env is empty, so no host variable
      reaches the container.
    basis: default
  /extensions/mini-swe-agent:
    text: >-
      environment.interpreter is not a login shell, so environment.env sets BASH_ENV to load the
      image's shell set-up.
    basis: config
