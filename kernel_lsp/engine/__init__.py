"""Runs analyses: scheduling, cancellation, worker processes, the cache."""
