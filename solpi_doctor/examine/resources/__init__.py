"""What is listed or on disk, held against what Pi loaded."""
