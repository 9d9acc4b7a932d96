"""Reason codes and the findings that they make, symptoms, and known error texts."""
