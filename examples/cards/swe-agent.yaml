# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: swe-agent
  version: "1.1.0"
  revision: "3ea751c"
  runner: none
about:
  title: SWE-agent with its default config
  summary: One loop with a lasting shell, a file editor, and a review step before it submits.
  url: https://github.com/SWE-agent/SWE-agent
  license: MIT
  authors: Model-written for the harnesscard project
  limitations: >-
    Describes config/default.yaml on SWE-bench tasks with no overrides, at a commit later than the
    release 1.1.0. It was read from the source, not observed in a run.
models:
  primary:
    temperature: 0.0
    top_p: 1.0
    max_output_tokens: per_model
    reasoning_effort: per_model
    thinking_budget_tokens: per_model
execution:
  runtime: docker
  sandbox: container
  filesystem: sandbox
  network: open
  task_timeout_seconds: unlimited
  step_timeout_seconds: 30
  max_steps: unlimited
  entry_point: sweagent run-batch
  max_cost_usd: 3.0
  total_tool_seconds: 1800
  on_step_timeout: interrupt
  step_timeout_kind: total
  image: per_task
  shell: persistent
  repository_history: undisclosed
tool:
  tools:
    bash: {source: harness}
    str_replace_editor:
      source: harness
      output_limit: {size: 16000, unit: characters, keep: head}
    submit: {source: harness, control: true}
  schema_style: verbose
  selection: all
  error_format: raw
  retryable_errors: none
  middleware: none
  calling: native
  parallel_calls: false
  open_list: false
  output_limit: {size: 100000, unit: characters, keep: head}
context:
  max_tokens: per_model
  ordering: chronological
  compaction: none
  retrieval: none
  memory: none
  cache: [prompt]
  prompts:
    system:
      digest: sha256:e7a65166e677948370c7c674f6d0dd64bc49d1fccb3e2f09fad56458143a19c8
    task:
      digest: sha256:10de1455c0139004a0bee751fcd2bda2e44b97abe3ba8454a71b0b49d3678e98
    observation:
      digest: sha256:a2f68b58202cc68011ea05006cd7c60f3211bc9029b206364f67836f6879094e
    empty_observation:
      digest: sha256:e79c62d8f1dda2f8394a316ebf74dccfd5b630a4899ab6b8938f696cbdd58cfd
    submit_review:
      digest: sha256:bf48b4af38930cad5fd3d95561c18585c8f6ece67d767b4f609cddd9db6be248
  reasoning_history: kept
  rejected_replies: dropped
  task_hints: none
scheduling:
  loop: react
  stopping: [submit, time_limit, cost_limit, context_overflow, repeated_errors]
  retry: none
  escalation: [return_error]
  delegation: none
  rollback: none
  attempts: {count: 1}
  provider_max_attempts: 20
  max_format_errors: 3
  on_limit: submit_partial
observability:
  artifacts: [messages, tool_calls, patches, token_usage, cost, timing, config]
  trajectory_format: {name: swe-agent}
  checkpoints: none
  traces: steps
  validation_logs: true
  failure_audit: replayable
verification:
  output_parser: strict
  schema_validation: full
  self_check: before_submit
  test_execution: model_initiated
  anomaly_detection: none
  final_validation: none
  drift_check: none
governance:
  permission_model: denylist
  rules:
    deny: [vim, vi, emacs, nano, nohup, gdb, less, tail -f, python -m venv, make]
    deny_exact:
      [python, python3, ipython, bash, sh, /bin/bash, /bin/sh, nohup, vi, vim, emacs, nano, su]
  side_effects: [sandbox, external]
  secrets: not_provided
  human_approval: none
notes:
  /models/primary:
    text: >-
      The config has no "model" section, so the class defaults apply. An output cap is looked up,
      and sent, for Anthropic's models only.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/sweagent/agent/models.py
  /execution:
    text: >-
      Each task's image runs under Docker with no extra arguments, and one shell serves all calls.
      Nothing caps a task's wall-clock time.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/sweagent/run/batch_instances.py
  /execution/step_timeout_seconds:
    text: From execution_timeout. The third timeout in a row ends the attempt.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/sweagent/tools/tools.py
  /execution/max_steps:
    text: per_instance_call_limit is 0, which means no limit.
    basis: default
  /execution/max_cost_usd:
    text: From per_instance_cost_limit.
    basis: default
  /execution/total_tool_seconds:
    text: From total_execution_timeout. It is checked between steps.
    basis: default
  /execution/repository_history:
    text: >-
      The harness fetches and checks out the base commit, and removes no later ones. What remains
      depends on the task images.
  /tool:
    text: A reply must hold exactly one function call. max_observation_length cuts its result.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/sweagent/agent/agents.py
  /tool/tools:
    text: >-
      From enable_bash_tool and the bundles edit_anthropic and review_on_submit_m. The bundle
      registry adds no tool.
    basis: config
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/config/default.yaml
  /tool/tools/str_replace_editor/output_limit:
    text: From MAX_RESPONSE_LEN. A longer Python file is shown as an outline.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/tools/edit_anthropic/bin/str_replace_editor
  /context:
    text: >-
      The whole history is sent, thinking blocks included. A rejected reply is shown only in the
      request that asks again. The task is the problem statement alone.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/sweagent/agent/agents.py
  /context/cache:
    text: >-
      The history processor cache_control marks the last two messages for every model, and removes
      nothing.
    basis: config
  /context/prompts:
    text: >-
      From system_template, instance_template, next_step_template, next_step_no_output_template
      and the one entry of SUBMIT_REVIEW_MESSAGES.
    basis: config
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/config/default.yaml
  /scheduling:
    text: >-
      After a limit or an error, the diff so far is submitted. max_requeries counts format errors,
      blocked commands and shell syntax errors together.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/sweagent/agent/agents.py
  /scheduling/provider_max_attempts:
    text: From retry.retries, which counts the first try.
    basis: default
  /observability:
    text: >-
      A .traj file holds every step, rejected ones included, and the config. sweagent run-replay
      runs its actions again. The format states no version.
    basis: default
  /verification:
    text: >-
      The parser checks the names of arguments, and a command with a shell syntax error is sent
      back. The editor's linter is off.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/sweagent/tools/parsing.py
  /verification/self_check:
    text: The first "submit" shows the model its diff and asks it to submit again.
    basis: config
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/tools/review_on_submit_m/bin/submit
  /governance:
    text: >-
      tools.filter is on by default. It also blocks radare2 unless that is given a command.
      propagate_env_variables is empty.
    basis: default
    source:
      url: https://github.com/SWE-agent/SWE-agent/blob/3ea751c087f32b16e039a2233dd6eefecef325d5/sweagent/tools/tools.py
