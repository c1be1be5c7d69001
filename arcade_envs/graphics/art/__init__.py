"""Pictures and lettering, made by code."""
