"""The table and the API reference, in a real Chromium."""
