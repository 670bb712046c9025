"""What the speed benchmark starts as processes. Each imports only what its work needs, since imports are timed."""
