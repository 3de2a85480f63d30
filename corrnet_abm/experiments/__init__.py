"""Scoring, the replicate runner, and the studies built on it."""
