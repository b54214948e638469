"""Showing and saving a `Result`. Users' names stay text in every form."""
