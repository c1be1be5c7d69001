"""The built-in games. Each folder holds the same files: rules, observation and drawing."""
