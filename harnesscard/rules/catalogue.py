"""The findings of the commands other than lint, for `explain` and the site.

The code that finds each is with its command. A test holds this list to that code.
"""

READING_RESULTS = {
    "card-not-drafted": "A run's record gives no card, so its harness counts as undisclosed.",
    "card-not-found": "Results name a card that is not where they say.",
    "claimed-score-mismatch": "The rows do not give the claimed score. Such a run is not ranked.",
    "column-synonyms": "A column was recognised by a synonym. `--column` overrides that.",
    "doubtful-results": "Another tool's results disagree with themselves, or hold odd scores.",
    "doubtful-rows": "Rows were read as they stand, but may be totals, or lack their failures.",
    "doubtful-scale": "The scores may be on another scale than they were read on. See `--scale`.",
    "duplicate-rows": "One attempt or run is there twice. The message says what was counted.",
    "fingerprint-mismatch": "A card is not the one that the results, or a locked track, name.",
    "headline-differs": "The tool's own score differs from ours. Both are given, with the reason.",
    "incomplete-run": "A run is unfinished, or covers only part of its benchmark.",
    "legacy-encoding": "A table is not Unicode, and was read as Windows-1252.",
    "missing-scores": "Rows with no score were read as attempts without a verdict.",
    "missing-tasks": "Listed tasks have no row. They count as 0, and the gate refuses them.",
    "mixed-scales": "Some scores look like fractions, and others like per cent.",
    "pooled-runs": "Several files have one model, harness and task set, and count as its runs.",
    "results-left-out": "Copies, sub-scores or results of another kind were read and not used.",
    "same-card": "Two harness names have one card, and so are one harness.",
    "several-attempts": "The harness submits the best of several tries, so this is not pass@1.",
    "similar-names": "Names that differ only in case, spacing or padding were kept apart.",
    "skipped-files": "Files in a folder are in no format that the command reads.",
    "skipped-rows": "Titles, repeated headers, totals or rows with no result were passed over.",
    "skipped-sheets": "One sheet of a workbook was read. `--sheet` picks another.",
    "text-masked": "A secret or a home folder was masked in a file that `tag` wrote.",
    "unread-settings": "A run has settings that are damaged, or that no field of a card covers.",
    "unread-settings-differ": "Runs with equal cards differ in settings that no field covers.",
    "unreadable-results": "A file of results cannot be read. In a folder, the rest are.",
    "unstated-benchmark": "Some results name no benchmark, and were taken as the others'.",
    "unstated-model": "The results do not name their model.",
    "unused-cards": "`--cards` was given, but no result names a card.",
    "wide-grid": "A table was read as a grid of models by harnesses.",
}

ANALYSIS = {
    "confounded-comparison": "Two models never ran under one harness. The message names the runs "
    "that would settle which is better.",
    "disconnected-groups": "Some cells share no model and no harness with the others.",
    "doubtful-trajectories": "Trajectories were matched to results that they do not wholly fit.",
    "few-levels": "The mixed model has fewer than 5 models or harnesses.",
    "few-tasks": "Too few tasks, or too few off the floor or ceiling, to rely on a figure.",
    "harness-versions-differ": "The results give several versions for one harness.",
    "ignored-differences": "`--ignore` joined cards that differ.",
    "incomplete-grid": "There is no complete grid, so no overall HV, MV or ratio.",
    "indistinct-harnesses": "Two harnesses of a grid disclose no difference in any layer.",
    "mixed-harness": "A locked comparison has several harnesses. The message names the fields.",
    "no-task-scores": "Only whole runs are known, so nothing can be tested.",
    "not-estimable": "A figure is null, and the message says why.",
    "not-held-constant": "A condition of the factorial protocol, or a run setting, differs.",
    "not-held-equal": "A locked harness leaves fields to each model, as `per_model`.",
    "undisclosed-harness": "A harness has no card.",
    "unequal-tasks": "Cells have different tasks. The message says what comparisons leave out.",
    "unequal-trials": "Tasks have different numbers of trials.",
    "unmatched-trajectories": "Trajectories fit no one cell of the results, or have no partner.",
    "unscored-attempts": "Some attempts have no verdict. The gate refuses a run with none at all.",
    "unverified-harness": "A card leaves open a field that the protocol relies on.",
}

TRAJECTORIES = {
    "contradicted-claim": "A run's record or its events contradict a claim of the card.",
    "cut-off-log": "A log stops before its run does.",
    "doubtful-claim": "The card departs from a default, or from a record that can be overridden.",
    "other-harness": "The runs may be of another harness than the card names.",
    "pooled-groups": "The top-level metrics pool several harnesses or models.",
    "too-many-groups": "There are too many groups to compare each with each.",
    "uneven-items": "Some runs have a patch to take relevant files from, and others have none.",
    "uneven-logs": "Only some of a group's logs can show something, so not all count for it.",
    "unknown-settings": "Runs record no settings, so they are grouped by name and version.",
    "unreadable-trajectory": "A log or a sample is damaged. It is counted, and the rest are read.",
    "unseen-item": "A relevant item is in no input of a run. It may be misspelt.",
    "unused-entry": "An entry of `--relevant` or `--progress` matches no run.",
}

SUBMISSIONS = {
    "constraint-not-met": "A value of the card does not meet the policy's constraint.",
    "missing-trajectories": "The policy demands trajectories, and there are too few.",
    "not-audited": "A submission has trajectories, but they could not be audited.",
    "other-runs": "The trajectories are of another model, or of other tasks, than the results.",
    "outside-folder": "A link leaves the submission or leads to a folder, or a file is a pipe.",
    "required-disclosure": "The card leaves undisclosed what the policy wants disclosed.",
    "submission-layout": "There is no card or no results, or there are several, or mixed ones.",
    "too-few-trials": "A task has fewer attempts than the policy's `min_trials`.",
    "unknown-tasks": "The results have tasks that the policy's list lacks.",
}

CATALOGUE = {
    "Reading results": READING_RESULTS,
    "Analysis": ANALYSIS,
    "Trace and audit": TRAJECTORIES,
    "The gate": SUBMISSIONS,
}
