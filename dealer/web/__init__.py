"""The Flask app: the classic routes, /v1 and the pages."""
