"""The checks of drift and monitor. Each measures one profile, and leaves the verdict to a judge."""
