"""Reasons about archived objects and their witnesses."""
