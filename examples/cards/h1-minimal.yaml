# Model-written from the sources that its notes cite. The harness's authors have not reviewed it.
spec: harnesscard/1.0
harness:
  name: h1-minimal
about:
  title: H1 Minimal
  summary: >-
    The baseline of the paper's controlled experiment. It keeps the whole history, and has no
    retries, checks or recovery.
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
  schema_style: verbose
  selection: all
  error_format: raw
  retryable_errors: none
  middleware: undisclosed
context:
  max_tokens: 200000
  ordering: chronological
  compaction: none
  retrieval: none
  memory: undisclosed
  cache: undisclosed
scheduling:
  loop: undisclosed
  stopping: undisclosed
  retry: none
  escalation: none
  delegation: undisclosed
  rollback: none
  attempts: {count: 1}
  provider_timeout_seconds: 180
observability:
  artifacts: undisclosed
  trajectory_format: undisclosed
  checkpoints: none
  traces: summary
  validation_logs: undisclosed
  failure_audit: undisclosed
verification:
  output_parser: strict
  schema_validation: none
  self_check: none
  test_execution: undisclosed
  anomaly_detection: none
  final_validation: none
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
  /tool/error_format:
    text: >-
      Table 8 says raw. The authors' h1_minimal.py shows the model a class of error beside the
      output.
    basis: declared
  /context:
    text: >-
      Table 8, the rows on the context cap, ordering, compression and retrieval. The cap is on an
      estimate of tokens.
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
      Table 8 gives H1 no recovery policy. In the authors' code the model is still shown each
      error, which would be "return_error".
    basis: declared
  /observability:
    text: >-
      Table 8, the rows on checkpointing and observability. Its "minimal logs" are read as
      "summary".
    basis: declared
  /verification:
    text: >-
      Table 8, the rows on the parser, output validation, empty patches, self-verification,
      anomaly detection and drift monitoring.
    basis: declared
  /verification/output_parser:
    text: >-
      Table 8 gives a basic parser that tolerates one malformed reply. The authors' core.py ends
      the attempt at the tenth.
    basis: declared
  /governance/permission_model:
    text: Table 8, the row on governance.
    basis: declared
