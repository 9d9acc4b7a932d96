"""What a session log shows each mechanism to have done."""
