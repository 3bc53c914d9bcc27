"""The oven check: reading an oven as JSON, as typed lines, as a spreadsheet or from a game; judging it."""
