"""A graph as a file, a page, or another library's object."""
