"""Assemble the site's pages from docs/, spec/, the schemas and the code."""
