"""Documents from Markdown. These run in a child process, without Django."""
