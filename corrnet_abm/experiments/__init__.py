"""Scoring, and the studies."""
