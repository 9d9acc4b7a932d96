"""Checks of any extension or package."""
