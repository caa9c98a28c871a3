"""A provider that knows the settings, tools and media which each model takes."""
