"""The pages, templates, styles and scripts that a site is built from."""
