"""What viewers are shown, built from what each may know. Nothing leaves a game by another way."""
