"""Work on the database as a whole: backing up, restoring, upgrading and changing the key."""
