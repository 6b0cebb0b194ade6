"""From the text of a skill, in any dialect, to its values and its problems."""
