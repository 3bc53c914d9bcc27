"""Seeds, the fair shuffle and the hash chain. docs/formats.md fixes each of them to the byte."""
