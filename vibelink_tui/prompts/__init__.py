"""Prompts that wait for an agent, the guards on them, and their delivery."""
