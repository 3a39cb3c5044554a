"""A mail agent that leaks a file, and its fix."""
