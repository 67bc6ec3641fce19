"""What every other layer uses: errors, text, files, versions, settings, and the system."""
