"""The text of each kind of file. These run in a child process, without Django."""
