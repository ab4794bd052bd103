"""Tables, views and queries in SQLite, DuckDB and PostgreSQL."""
