"""The settings of config.toml, kept in step with the file."""
