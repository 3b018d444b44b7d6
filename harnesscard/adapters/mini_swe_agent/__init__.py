"""mini-swe-agent's configs and trajectories."""
