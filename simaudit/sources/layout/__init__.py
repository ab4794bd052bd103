"""Where the table lies in a text file or sheet that people laid out."""
