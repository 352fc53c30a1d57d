"""What a key does to a short text that a pane takes itself, such as a filter."""

from textual import events


def edited(text: str, event: events.Key) -> str:
    if event.key in ("escape", "ctrl+u"):
        return ""
    if event.key == "backspace":
        return text[:-1]
    return text + event.character if event.is_printable and event.character else text
