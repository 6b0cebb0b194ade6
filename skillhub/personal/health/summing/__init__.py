"""Turns the samples of all of a user's imports into days. It runs in a child process, without Django."""
