"""What every feature builds on: events, notices, background work and versioned files."""
