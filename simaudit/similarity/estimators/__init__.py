"""The methods for dataset similarity."""
