"""Finds what a file needs from its project in order to compile. Nothing of the project's is ever run."""
