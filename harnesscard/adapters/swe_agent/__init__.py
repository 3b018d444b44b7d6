"""SWE-agent's configs and trajectories."""
