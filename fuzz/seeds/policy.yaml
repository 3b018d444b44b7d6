spec: harnesscard-policy/1.0
require_disclosed: [core, /execution/setup]
constraints:
  /execution/max_steps:
    anyOf:
      - {minimum: 1, maximum: 250, multipleOf: 0.5}
      - {const: per_task}
  /execution/max_cost_usd: {if: {type: string}, then: {const: unlimited}, else: {exclusiveMaximum: 5}}
  /harness/name: {pattern: '^[a-z]', maxLength: 40}
  /tool/tools:
    description: >-
      No web tool,
      and few others.
    not: {required: [web]}
    propertyNames: {minLength: 2}
    maxProperties: 5
    additionalProperties: {properties: {source: {enum: [harness]}}}
  /governance/side_effects: {items: {not: {const: host}}, contains: {const: sandbox}, maxItems: 2}
  /scheduling/retry: {oneOf: [{const: none}, {properties: {max_attempts: {maximum: 3}}}]}
  /extensions/lab: {const: {a: [1, 2]}}
min_trials: 2
require_trajectories: true
