"""Train models on microcontrollers and federate them. The Python API is `tuiconsole.api`."""
