"""What a worker does for each kind of request. It only calls the library, and arranges the answers."""
