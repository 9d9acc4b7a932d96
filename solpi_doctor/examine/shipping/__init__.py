"""A candidate as its users would get it, in a temp folder."""
