"""Reasons about the evidence-preserving reducer."""
