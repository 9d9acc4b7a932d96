"""The search for the cheapest changes that cure an install."""
