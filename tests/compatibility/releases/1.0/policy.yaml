spec: harnesscard-policy/1.0
require_disclosed: [core, /execution/repository_history]
constraints:
  /execution/max_steps: {maximum: 250, description: At most 250 steps.}
  /execution/runtime: {enum: [docker, x-lxd]}
  /governance/side_effects: {not: {contains: {const: external}}}
fingerprint: hc1:eb6c645f27fe4fa075bf3fda94f926ad71835730f1220a342013b9096548623e
tasks: tasks.txt
min_trials: 2
require_trajectories: false
