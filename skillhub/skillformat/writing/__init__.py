"""From values to text: new files, edits and exports."""
