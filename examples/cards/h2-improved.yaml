# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: h2-improved
about:
  title: H2 Improved
  summary: >-
    The middle harness of the paper's controlled experiment. It summarises and retrieves history,
    shortens tool descriptions and retries failed calls.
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
  retryable_errors: [timeout, rate_limit, transient_network]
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
  escalation: [return_error]
  delegation: undisclosed
  rollback: none
  attempts: {count: 1}
  provider_timeout_seconds: 180
observability:
  artifacts: undisclosed
  trajectory_format: undisclosed
  checkpoints: none
  traces: steps
  validation_logs: undisclosed
  failure_audit: undisclosed
verification:
  output_parser: normalizing
  schema_validation: schema
  self_check: none
  test_execution: undisclosed
  anomaly_detection: none
  final_validation: [non_empty]
  drift_check: none
governance:
  permission_model: permissive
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
  /observability:
    text: >-
      Table 8, the rows on checkpointing and observability. Its "trajectory-level logs" are read
      as "steps".
    basis: declared
  /verification:
    text: >-
      Table 8, the rows on the parser, output validation, empty patches, self-verification,
      anomaly detection and drift monitoring.
    basis: declared
  /governance/permission_model:
    text: Table 8, the row on governance.
    basis: declared
