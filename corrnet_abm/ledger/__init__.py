"""The ledger and its panel of agents by periods, with no truth in them."""
