# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: h3-full
about:
  title: H3 Full
  summary: >-
    The fullest harness of the paper's controlled experiment. It is H2 with self-checks, drift and
    anomaly detection, and rollback to checkpoints.
  url: https://arxiv.org/abs/2605.23950
  authors: Model-written for the harnesscard project
  limitations: >-
    Every value is from Zhang et al. (2026), "Stop Comparing LLM Agents Without Disclosing the
    Harness". What the paper does not state is undisclosed, even where the authors' code settles
    it. Notes say where that code disagrees with the paper.
models:
  primary:
    temperature: provider_default
    top_p: provider_default
    max_output_tokens: 4096
    reasoning_effort: undisclosed
execution:
  runtime: docker
  sandbox: container
  filesystem: undisclosed
  network: undisclosed
  task_timeout_seconds: undisclosed
  step_timeout_seconds: 120
  max_steps: 50
  entry_point: undisclosed
tool:
  tools: undisclosed
  schema_style: minimal
  selection: task_subset
  error_format: structured
  retryable_errors: [timeout, rate_limit, transient_network, malformed_output]
  middleware: undisclosed
context:
  max_tokens: 32000
  ordering: relevance_then_recency
  compaction:
    strategies: [summarize]
    keep_last: 8
    keep_unit: steps
  retrieval: {method: bm25, top_k: 5}
  memory: undisclosed
  cache: undisclosed
scheduling:
  loop: undisclosed
  stopping: undisclosed
  retry: {max_attempts: 3, backoff: exponential}
  escalation: [return_error, restore_checkpoint]
  delegation: undisclosed
  rollback: {max_depth: 3}
  attempts: {count: 1}
  provider_timeout_seconds: 180
observability:
  artifacts: undisclosed
  trajectory_format: undisclosed
  checkpoints: {retained: 10}
  traces: full
  validation_logs: true
  failure_audit: undisclosed
verification:
  output_parser: normalizing
  schema_validation: full
  self_check: each_step
  test_execution: undisclosed
  anomaly_detection: [action_loop, context_contradiction]
  final_validation: [non_empty]
  drift_check: {every_steps: 5, threshold: 2.0}
governance:
  permission_model: allowlist
  rules: undisclosed
  side_effects: undisclosed
  secrets: undisclosed
  human_approval: undisclosed
notes:
  /models/primary:
    text: >-
      Table 6 gives the output cap. Appendix B says that the models run with their providers'
      defaults.
    basis: declared
    source:
      url: https://arxiv.org/abs/2605.23950
  /models/primary/reasoning_effort:
    text: >-
      Appendix B implies the providers' defaults, but the authors' configs/models.toml turns
      thinking off for two of the three models.
  /execution:
    text: Table 8, the rows on the runtime and the step budget. The sandbox follows from Docker.
    basis: declared
  /tool:
    text: Table 8, the rows on tool schema, exposure, error format and retryable errors.
    basis: declared
  /context:
    text: >-
      Table 8, the rows on the context cap, ordering, compression and retrieval. The cap is on an
      estimate of tokens. Retrieval ranks older steps of the trajectory. The paper does not say
      when a summary is made.
    basis: declared
  /scheduling:
    text: >-
      Table 8, the rows on retry, escalation and rollback. Table 6 gives the provider timeout, and
      section 4.2 reports pass@1.
    basis: declared
  /scheduling/stopping:
    text: The paper names the step limit, but does not list every condition that ends an attempt.
  /scheduling/escalation:
    text: >-
      Table 8 gives recovery from a checkpoint after an anomaly. Errors still return to the model,
      since section 4.2 defines H3 as H2 with additions.
    basis: declared
  /observability:
    text: >-
      Table 8, the rows on checkpointing and observability. Its "full trace logs" are read as
      "full", though it does not say that they hold raw requests.
    basis: declared
  /verification:
    text: >-
      Table 8, the rows on the parser, output validation, empty patches, self-verification,
      anomaly detection and drift monitoring.
    basis: declared
  /verification/drift_check:
    text: Table 8 calls the measure KL-style.
    basis: declared
  /governance/permission_model:
    text: >-
      Table 8, the row on governance. The paper gives no list, and the authors' code never reads
      this setting.
    basis: declared
