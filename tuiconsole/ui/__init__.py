"""The Textual console: it shows state and sends commands."""
