// What each extension adds to a request.
