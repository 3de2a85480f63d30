"""Users' files in; a ledger, a case list or known ids out.

Start at `ledgers.read_ledger`, which goes through these stages:

1. `sources` and `formats/` turn each file into a `table.Table` of cells that mean nothing yet.
2. `roles` and `list_columns` find the header, and the column for each role.
3. `cells/` reads whole columns as names, amounts and dates, and `signs` tells debits from credits.
   For a list of payments, `entries` holds the result.
4. `totals` finds the rows and columns that sum others, and `bad_rows` deals with unreadable rows.
5. `payment_list` or `panel` makes the ledger, and `aliases` and `name_lists` settle its agents.

`cases` and `name_lists` read the other tables that users bring, through the same first stages.
"""
