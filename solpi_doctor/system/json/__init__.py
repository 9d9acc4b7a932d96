"""Reading, locating, editing and mending JSON text, as Node would see it."""
