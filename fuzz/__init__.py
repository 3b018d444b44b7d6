"""Coverage-guided fuzzing of every parser, through the commands that use it."""
