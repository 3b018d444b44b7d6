# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: mini-swe-agent
  version: "1.17.5"
  runner: none
about:
  title: mini-swe-agent 1.17.5 on SWE-bench
  summary: >-
    One loop with a single shell tool and an uncut history, as its SWE-bench config sets it up.
  url: https://github.com/SWE-agent/mini-swe-agent
  license: MIT
  authors: Model-written for the harnesscard project
  limitations: >-
    Describes config/extra/swebench.yaml with no overrides and no MSWEA_ variables set. It was
    read from the source, not observed in a run. Paths in notes are under src/minisweagent/.
models:
  primary:
    temperature: 0.0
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
  calling: text
  parallel_calls: false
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
      digest: sha256:75434201e849f434256fd3ad6cc5c936b4ac41dec988c3546e8532fc6fa73098
    task:
      digest: sha256:dbafa361c3aa0c54e7d476773a8ae97bf585b728f1cd591a5da97f65b390a778
    observation:
      digest: sha256:f7051970b89cfb2056df99a07161927bd4b16628c3eba7d2397ce5f6a9afc022
    format_error:
      digest: sha256:3a4c765859508b9f499353bb713f6c37b3bee170102e0872e9f206b37e82c7ae
  reasoning_history: dropped
  rejected_replies: kept
  task_hints: none
scheduling:
  loop: react
  stopping: [submit, step_limit, time_limit, cost_limit, context_overflow]
  retry: none
  escalation: [return_error]
  delegation: none
  rollback: none
  attempts: {count: 1}
  provider_max_attempts: 10
  max_format_errors: unlimited
  on_limit: fail
observability:
  artifacts: [messages, tool_calls, patches, token_usage, cost, timing, config]
  trajectory_format: {name: mini-swe-agent, version: "1"}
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
    interpreter: bash -lc
    sets_bash_env: false
notes:
  /models/primary:
    text: >-
      model.model_kwargs sets the temperature and no other sampling setting. Reasoning effort is
      added there for each model.
    basis: config
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/config/extra/swebench.yaml
  /execution:
    text: >-
      Each command is a new "docker exec". The container is started with no network flag, mount or
      resource limit. A timeout kills "docker exec", which may leave the command running inside.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/environments/docker.py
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
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/run/extra/swebench.py
  /execution/max_cost_usd:
    text: From agent.cost_limit. It is checked before each call, so the last call overshoots it.
    basis: config
  /execution/repository_history:
    text: The harness removes nothing, so this depends on the task images.
  /tool:
    text: >-
      A reply must hold exactly one fenced bash block. The model is shown its output and exit
      code.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/agents/default.py
  /tool/output_limit:
    text: agent.action_observation_template keeps 5,000 characters from each end.
    basis: config
  /context:
    text: >-
      The whole history is sent at every step, as role and text alone, rejected replies included.
      The task is the problem statement alone.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/models/litellm_model.py
  /context/cache:
    text: Cache markers are sent only where the model's name looks like Claude's.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/models/__init__.py
  /context/prompts:
    text: >-
      From agent.system_template, agent.instance_template, agent.action_observation_template and
      agent.format_error_template.
    basis: config
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/config/extra/swebench.yaml
  /scheduling:
    text: >-
      A marker on the first line of a command's output submits the rest of it. A limit or a full
      context ends the attempt with no patch.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/agents/default.py
  /scheduling/provider_max_attempts:
    text: The default of MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT.
    basis: default
  /scheduling/max_format_errors:
    text: Only the step and cost limits end a run of format errors.
    basis: default
  /observability:
    text: >-
      One JSON file a task holds the messages, format errors included, with each raw reply, the
      config and the submission. Raw requests are not stored.
    basis: default
    source:
      url: https://github.com/SWE-agent/mini-swe-agent/blob/v1.17.5/src/minisweagent/run/utils/save.py
  /verification:
    text: A reply with no command, or more than one, is rejected. Nothing checks the submission.
    basis: default
  /governance:
    text: >-
      The batch agent runs every command without asking. forward_env is empty, so no host variable
      reaches the container.
    basis: default
  /extensions/mini-swe-agent:
    text: Commands run in a login shell, which is fixed in environments/docker.py.
    basis: default
