"""Jackstay for Python: a client for the socket, a LangGraph adapter and a pytest plugin."""
