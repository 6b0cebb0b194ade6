"""Finding the skills in a source: a folder, an archive, loose files or another product's export."""
