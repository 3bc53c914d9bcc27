"""The command path, and what follows a commit: live updates, hints to other nodes, bots and clocks."""
