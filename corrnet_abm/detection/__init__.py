"""A ledger or a panel in, a ranking out. Nothing here can see the truth."""
