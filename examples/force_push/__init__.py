"""An agent that overwrites a shared branch, its fix, and one that does nothing."""
