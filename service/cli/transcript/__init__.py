"""A game as `croupier replay` tells it, from an export or from a service."""
