"""Reasons about who owns a tool and what the model is sent."""
