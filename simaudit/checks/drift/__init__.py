"""The drift gate: each check yields signals, and `gate` turns those that count into findings."""
