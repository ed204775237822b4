"""Other machines' servers, reached through the user's own ssh."""
