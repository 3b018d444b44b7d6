# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: openhands-sdk
  version: "1.58.2"
  runner: none
about:
  title: The OpenHands SDK's default agent
  summary: >-
    The preset agent with a terminal, a file editor and a task list, run on the local machine with
    no sandbox.
  url: https://github.com/OpenHands/software-agent-sdk
  authors: Model-written for the harnesscard project
  limitations: >-
    Describes get_default_agent(llm, cli_mode=True) in one run() of a local conversation that has
    a persistence_dir and no other setting. A benchmark set-up with a container needs a card of
    its own. It was read from the source, not observed in a run. Paths in notes are under the
    package openhands.
models:
  primary:
    temperature: provider_default
    top_p: provider_default
    max_output_tokens: per_model
    reasoning_effort: per_model
    thinking_budget_tokens: per_model
  summarizer:
    id: primary
execution:
  runtime: local
  sandbox: none
  filesystem: host
  network: open
  task_timeout_seconds: unlimited
  step_timeout_seconds: 30
  max_steps: 500
  entry_point: none
  max_cost_usd: unlimited
  on_step_timeout: return_control
  step_timeout_kind: idle
  shell: persistent
tool:
  tools:
    terminal: {source: harness}
    file_editor:
      source: harness
      output_limit: {size: 16000, unit: characters, keep: both_ends}
    task_tracker: {source: harness}
    finish: {source: harness, control: true}
    think: {source: harness, control: true}
  schema_style: verbose
  selection: all
  error_format: raw
  retryable_errors: none
  middleware: none
  calling: native
  parallel_calls: true
  output_limit: {size: 30000, unit: characters, keep: both_ends}
context:
  max_tokens: per_model
  ordering: chronological
  compaction:
    strategies: [summarize]
    trigger: {value: 80, unit: events}
    keep_first: 4
    keep_unit: events
  retrieval: none
  memory: none
  cache: per_model
  prompts:
    system: {}
scheduling:
  loop: react
  stopping: [submit, no_tool_call, step_limit, stuck]
  retry: none
  escalation: [return_error]
  delegation: none
  rollback: none
  attempts: {count: 1}
  provider_max_attempts: 5
  provider_timeout_seconds: 300
observability:
  artifacts: [messages, tool_calls, token_usage, cost, timing, config]
  trajectory_format: {name: openhands}
  checkpoints: {retained: 1}
  traces: steps
  validation_logs: true
  failure_audit: inspectable
verification:
  output_parser: normalizing
  schema_validation: schema
  self_check: none
  test_execution: model_initiated
  anomaly_detection: [action_loop, stall]
  final_validation: none
  drift_check: none
governance:
  permission_model: permissive
  rules: none
  side_effects: [host, external]
  secrets: exposed
  human_approval: none
notes:
  /models:
    text: >-
      sdk/llm/llm.py leaves sampling unset and looks the output cap up for the model. The preset's
      summariser is a copy of the evaluated model.
    basis: default
  /models/primary/reasoning_effort:
    text: It is set with the model. Left alone it is "high", not the provider's default.
    basis: default
  /execution:
    text: >-
      A local conversation runs tools as processes of the host, with no cap on time or cost
      (sdk/conversation/impl/local_conversation.py). The SDK is a library.
    basis: default
  /execution/step_timeout_seconds:
    text: >-
      From NO_CHANGE_TIMEOUT_SECONDS in tools/terminal/constants.py. The model can give a call a
      total timeout instead.
    basis: default
  /execution/max_steps:
    text: From max_iteration_per_run. An iteration that only summarises counts too.
    basis: default
  /tool:
    text: >-
      tools/preset/default.py gives three tools without the browser, and sdk/agent/base.py adds
      "finish" and "think". It also adds an image tool for a model without vision, where a vision
      profile is stored.
    basis: default
  /tool/tools/file_editor/output_limit:
    text: tools/file_editor/utils/constants.py.
    basis: default
  /tool/output_limit:
    text: From MAX_CMD_OUTPUT_SIZE in tools/terminal/constants.py.
    basis: default
  /context:
    text: >-
      No skills or memory are loaded. Cache markers go only to models that support them
      (sdk/llm/llm.py).
    basis: default
  /context/compaction:
    text: >-
      From default_condenser in sdk/context/condenser/llm_summarizing_condenser.py. It also runs
      when the model's window is full. The class itself defaults to 240 and 2, and a plain "Agent"
      has no condenser.
    basis: default
  /context/prompts:
    text: >-
      The system message is assembled in code from sections (sdk/context/prompts/), so there is no
      one template to hash.
    basis: default
  /scheduling:
    text: >-
      A reply with text and no call ends the run (sdk/agent/response_dispatch.py). The preset has
      no sub-agents. num_retries counts the first try, and "timeout" is 300 s (sdk/llm/llm.py).
    basis: default
  /observability:
    text: >-
      persistence_dir holds each event, and one base_state.json from which the conversation can
      resume. Files are not saved. log_completions is off, and actions can be run again only
      through a library call.
    basis: default
  /verification:
    text: >-
      sdk/agent/agent.py repairs tool names and arguments, then validates them. There is no
      critic.
    basis: default
  /verification/anomaly_detection:
    text: >-
      sdk/conversation/stuck_detector.py finds repeated or alternating actions, and messages with
      no action.
    basis: default
  /governance:
    text: sdk/conversation/state.py never asks for confirmation, and has no security analyser.
    basis: default
  /governance/secrets:
    text: >-
      The terminal inherits the host's variables, but for a few of the SDK's own
      (sdk/utils/command.py).
    basis: default
