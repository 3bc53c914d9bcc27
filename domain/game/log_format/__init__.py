"""What is stored: commands, events, and the record that joins them. docs/formats.md fixes their bytes."""
