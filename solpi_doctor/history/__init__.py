"""What Pi's own records say went wrong lately: its crashes, and its session logs."""
