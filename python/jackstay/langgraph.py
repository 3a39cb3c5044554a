"""Serves a LangGraph graph's tools from a Jackstay world."""
