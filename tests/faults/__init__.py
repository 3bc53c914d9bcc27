"""Clients play on two nodes through seeded faults, and a checker then looks for anything lost."""
