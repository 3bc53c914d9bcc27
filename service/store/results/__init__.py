"""What finished games add up to: standings, players' records and ratings. All of it can be made again."""
