"""Turns results into text: `views` says what a report holds, and one file per format says how it looks."""
