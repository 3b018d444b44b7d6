"""Harbor's jobs, and trajectories in its ATIF format."""
