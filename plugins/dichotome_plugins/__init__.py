"""The built-in plugins. They use only the public names of `dichotome`, as any other plugin does."""
