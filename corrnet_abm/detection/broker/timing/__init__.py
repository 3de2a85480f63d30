"""Groups found by timing alone, for ledgers in which few lawful ties start or end."""
