"""Proving a game: receipts, exports, and deriving a log again from its seeds and commands."""
