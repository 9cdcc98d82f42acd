"""What surrounds a file: settings, compile commands, the toolchain."""
