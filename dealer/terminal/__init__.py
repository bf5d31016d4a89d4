"""The terminal UI. Only `app` and the modules that render import Textual."""
