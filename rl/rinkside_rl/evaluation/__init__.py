"""Plays finished policies: in matches, in exams, and for people to watch."""
