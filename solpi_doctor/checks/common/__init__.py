"""What the checks of an install share."""
