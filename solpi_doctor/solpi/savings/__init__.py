"""What sessions cost, and what they would have cost with other mechanisms on."""
