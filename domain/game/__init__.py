"""What all games share: seats, turns, clocks, resignation, disputes and the result.

`log.append` is the way in: it asks `decisions` for a command's events, and records them in the
`log_format`. `fold` makes state of records, and `views` is the only way out.
"""
