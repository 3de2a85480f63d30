"""From a column of cells to names, amounts, signs or dates."""
