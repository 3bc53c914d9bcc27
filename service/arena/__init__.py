"""Bots against each other on duplicate deals, with no server and no database: `croupier arena`."""
