"""What all games share: seats, turns, clocks, resignation, disputes and the result.

`log.append` is the way in, `fold` makes state of records, and `views`, `notices` and `rulings`
are the only ways out.
"""
