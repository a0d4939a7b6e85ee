"""Formats that a library reads whole: SPSS, Stata, SAS, ARFF and JSON."""
