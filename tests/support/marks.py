"""Words that occur nowhere by chance, and the search for them in a database dump."""

PRIVATE, PUBLISHED, SECRET = "zqxprivy", "zqxshown", "zqxhush"


def traces(dump, text):
    """The lines that hold it, as text or as bytes. Not its start, which a search index shares between words."""
    wanted = text[3:].lower()
    return [line[:300] for line in dump.lower().splitlines() if wanted in line or wanted.encode().hex() in line]
