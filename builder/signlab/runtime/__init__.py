"""The Python runtime that the site ships."""
