"""sol-pi.json: its rules, its forks, and which file takes effect."""
