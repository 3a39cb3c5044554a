"""Jackstay for Python: a LangGraph adapter and a pytest plugin."""
