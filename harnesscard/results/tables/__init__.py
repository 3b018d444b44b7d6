"""Tables of results as people save them. Every cell is read as text, and converted here."""
