"""Every Eval Ever's records."""
