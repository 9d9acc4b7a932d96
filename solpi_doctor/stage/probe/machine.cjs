// What the running Pi makes of the things that the stage replaces.
