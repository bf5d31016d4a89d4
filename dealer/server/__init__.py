"""Running the app: listening, the HTTP server, admission control, and its two launchers."""
