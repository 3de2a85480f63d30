"""Figures, and the HTML pages that are made of them."""
