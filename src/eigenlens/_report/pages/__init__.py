"""The report and the control chart, each as one HTML file."""
