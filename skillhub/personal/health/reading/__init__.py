"""Turns an uploaded file into samples. It runs in a child process, without Django."""
