"""Episodes on disk: our own format, and other people's."""
