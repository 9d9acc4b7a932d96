"""The live probe: the user's own Pi, run offline in a temp folder."""
