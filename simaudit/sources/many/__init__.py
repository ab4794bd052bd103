"""Many files as one table: folders, globs and archives."""
