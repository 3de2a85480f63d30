"""Users' files in; a ledger, a case list or known ids out."""
