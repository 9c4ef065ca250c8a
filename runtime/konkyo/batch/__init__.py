"""Work on every row of a file: resumable, in flat memory, on threads or on Ray."""
