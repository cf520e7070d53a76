"""The one reader of users' tables: `table.py` is its front door."""
