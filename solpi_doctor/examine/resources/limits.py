"""How many entries of one list or folder are judged."""

MOST_ENTRIES = 200
