"""The immutable data that every layer shares."""
