"""The parts of the main screen. A new one subclasses `Pane` and joins the app's `compose`."""
