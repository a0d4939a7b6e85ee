"""Turns files, frames and arrays into tables."""
