"""Verifying a stranger's document in a process of its own, under bounds on memory and time."""
