"""The Mesa model: people, scandals, payments, the monitor and enforcement."""
