"""Many runs: engines, retries and the journal. Nothing here knows the science."""
