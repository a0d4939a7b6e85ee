"""Components and reconstructions of images."""
