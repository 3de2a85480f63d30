"""Who offended with whom: the growth rule, the membership table and its measures."""
