"""From a user's words or a pasted log to reason codes."""
