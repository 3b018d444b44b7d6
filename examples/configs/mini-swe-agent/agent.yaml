agent:
  system_template: You fix bugs by running shell commands.
  instance_template: |
    Fix this: {{task}}
    When you are done, run: echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git diff
  step_limit: 80
  cost_limit: 0
environment:
  environment_class: docker
  cwd: /repo
  timeout: 45
  env:
    PAGER: cat
model:
  model_name: example/model-a
  observation_template: |
    exit code {{output.returncode}}
    {% if output.output | length < 6000 %}{{ output.output }}
    {% else %}{{ output.output[:2000] }} [cut] {{ output.output[-4000:] }}{% endif %}
  model_kwargs:
    temperature: 0.2
    reasoning_effort: medium
