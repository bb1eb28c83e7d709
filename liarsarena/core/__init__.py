"""What all games share. Import from the modules: this file stays empty so that Numba loads only on demand."""
