"""From a command and a game to new events, or a refusal. The referee and the audit both decide here."""
