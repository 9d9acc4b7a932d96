// What each extension claims besides tools.
