"""What VibeLink knows about each agent, as its adapter.toml tells it."""
