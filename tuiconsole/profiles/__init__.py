"""Board profiles and models, from TOML files."""
