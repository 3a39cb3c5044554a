"""Agents to try replay on."""
