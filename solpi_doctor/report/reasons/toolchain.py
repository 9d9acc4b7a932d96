"""Reasons about Node, npm and Pi itself."""
