"""Running the application: the listening socket, the HTTP server, worker processes and signals."""
