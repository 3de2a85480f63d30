"""Predicting who offends again, and with whom, from the earlier part of a case list."""
