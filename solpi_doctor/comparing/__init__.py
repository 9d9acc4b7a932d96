"""What differs between two installs, and what many have in common."""
