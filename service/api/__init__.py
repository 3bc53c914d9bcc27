"""The HTTP API. `routes` has one module for each resource; the rest is what they all share."""
