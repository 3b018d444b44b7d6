"""Load, validate, fingerprint and edit cards."""
