"""The app: a local server, the processes that fit for it, and its page."""
