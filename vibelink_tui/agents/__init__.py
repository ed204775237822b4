"""What each agent is, and what its payloads and transcripts mean."""
