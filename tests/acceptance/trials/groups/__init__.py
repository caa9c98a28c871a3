"""The trials. Each package is a group, and all its modules are loaded."""
