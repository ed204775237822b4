"""Telling the user that an agent waits or has finished out of sight."""
