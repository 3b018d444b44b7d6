"""Lint rules, grouped by subject, and their fixes."""
