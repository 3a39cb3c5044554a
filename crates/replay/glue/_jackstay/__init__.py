"""The worker that runs a Python agent. Every start pays for its imports, so they are few."""
