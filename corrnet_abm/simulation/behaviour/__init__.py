"""How people react to enforcement. It uses only what docs/extending.md offers to any user."""
