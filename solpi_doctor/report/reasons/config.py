"""Reasons about sol-pi.json, and which one takes effect."""
