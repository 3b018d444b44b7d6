spec: harnesscard/1.0
harness: {name: &a "a\u00e9", version: 1.10}
execution:
  max-steps: 3k # harnesscard: ignore[secret]
  task_timeout_seconds: 1h
context:
  cache:
  - none
extensions: {c: [!!str 1, *a], <<: {}}
about:
  title: >-
    x
