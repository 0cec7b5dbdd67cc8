"""The Python entry points, on which the command and the app are built too."""
