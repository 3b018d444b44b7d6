"""Estimators as plain functions over arrays. Scores are in points, from 0 to 100."""
