"""Measure many trajectories: find them, group them and compare the groups."""
