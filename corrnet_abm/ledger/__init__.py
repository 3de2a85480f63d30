"""The ledger, its panel of agents by periods, and reading the tables that users bring."""
