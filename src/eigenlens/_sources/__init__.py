"""Anything a person has, turned into tables of numbers and labels."""
