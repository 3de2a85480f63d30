"""The Solara dashboard: a front for the model, the detectors and the reports."""
