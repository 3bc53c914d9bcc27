"""Replay that answers "what if?": `branch` plays the other round, and `report` compares the two."""
