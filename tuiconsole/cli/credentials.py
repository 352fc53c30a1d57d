"""`tuiconsole credentials`: decides which sites may join this machine's hub."""

from pathlib import Path

from tuiconsole.errors import InputError


def credentials(
    name: str | None = None, /, *, out: Path | None = None, revoke: bool = False
) -> None:
    """Make the file that lets a site join this machine's hub. With no name, list the sites.

    Parameters
    ----------
    name
        What the site is called.
    out
        The new file, which only you can read. Take it to the site.
    revoke
        Shut the site out, also from a hub that is running.
    """
    # Importing the package sets Flower's variables, which other commands do without.
    from tuiconsole.federation.flower import credentials as store

    if name is None and out is None and not revoke:
        print("\n".join(store.sites()) or "No site has credentials.")
    elif name is not None and out is not None and not revoke:
        store.issue(name, out)
        print(f"The credentials of {name} are in {out}.")
    elif name is not None and out is None and revoke:
        store.revoke(name)
        print(f"{name} can no longer join.")
    else:
        raise InputError("Give a site's name with either --out FILE or --revoke.")
