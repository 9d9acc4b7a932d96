"""Output formats. Each reads only a report."""
