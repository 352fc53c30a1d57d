"""The hub's certificate, and the keys of the sites that it lets in."""

import hashlib
import math
import os
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path

import msgspec
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    load_ssh_private_key,
)

from tuiconsole import system
from tuiconsole.errors import InputError
from tuiconsole.federation.flower import LOOPBACK
from tuiconsole.home import home, write_whole
from tuiconsole.textfile import read_text

LONGEST_NAME = 40


class Credentials(msgspec.Struct):
    """All that a site needs to join one hub."""

    name: str
    key: str
    authority: str


def _folder() -> Path:
    folder = home() / "hub"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def _private_text(key: ec.EllipticCurvePrivateKey, form: PrivateFormat) -> bytes:
    return key.private_bytes(Encoding.PEM, form, NoEncryption())


def _new_identity() -> bytes:
    """The authority signs this one certificate, and its key is then thrown away.

    So a site needs no host name to know its hub. It connects through a relay on its own loopback,
    which is the only address that the certificate holds.
    """
    signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer = x509.Name.from_rfc4514_string("CN=tuiconsole authority")
    draft = x509.CertificateBuilder(
        issuer_name=issuer,
        not_valid_before=datetime(2020, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 12, 31, tzinfo=UTC),
    )
    authority = (
        draft.subject_name(issuer)
        .public_key(signer.public_key())
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
    )
    own = (
        draft.subject_name(x509.Name.from_rfc4514_string("CN=tuiconsole hub"))
        .public_key(key.public_key())
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(LOOPBACK))]), False)
    )
    return _private_text(key, PrivateFormat.PKCS8) + b"".join(
        unsigned.serial_number(x509.random_serial_number())
        .sign(signer, hashes.SHA256())
        .public_bytes(Encoding.PEM)
        for unsigned in (own, authority)
    )


def identity() -> Path:
    """The file with the hub's key, its certificate and its authority's, made on first use."""
    path = _folder() / "identity.pem"
    lock = system.lock(path.with_name("lock"), math.inf)
    assert lock is not None
    try:
        if not path.exists():
            write_whole(path, _new_identity())
    finally:
        os.close(lock)
    return path


def authority() -> str:
    path = identity()
    try:
        certificate = x509.load_pem_x509_certificates(path.read_bytes())[1]
    except (ValueError, IndexError) as error:
        raise InputError(
            f"{path} is damaged. Delete it, then make every site's credentials again."
        ) from error
    return certificate.public_bytes(Encoding.PEM).decode()


def _entry(public_key: bytes) -> Path:
    return _folder() / f"{hashlib.sha256(public_key).hexdigest()}.site"


def admitted(public_key: bytes) -> bool:
    return _entry(public_key).exists()


def sites() -> dict[str, Path]:
    """Each admitted site's name, and the file that admits it."""
    return dict(sorted((path.read_text("utf-8"), path) for path in _folder().glob("*.site")))


def issue(name: str, out: Path) -> None:
    """Admits a site, also to a hub that is running. The hub keeps no copy of the private key."""
    if not (name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
        raise InputError(f"A site's name is 1 to {LONGEST_NAME} printable characters.")
    if name in sites():
        raise InputError(f"{name} already has credentials. Revoke them, or choose another name.")
    key = ec.generate_private_key(ec.SECP384R1())
    made = Credentials(name, _private_text(key, PrivateFormat.OpenSSH).decode(), authority())
    try:
        with open(out, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(msgspec.json.encode(made))
    except OSError as error:
        raise InputError(f"{out} cannot be made: {error.strerror}.") from error
    public_key = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    write_whole(_entry(public_key), name.encode())


def revoke(name: str) -> None:
    if (entry := sites().get(name)) is None:
        raise InputError(f"No site called {name!r} has credentials.")
    entry.unlink()


def read_credentials(path: Path) -> Credentials:
    try:
        credentials = msgspec.json.decode(read_text(path), type=Credentials)
        load_ssh_private_key(credentials.key.encode(), None)
        x509.load_pem_x509_certificate(credentials.authority.encode("ascii"))
    except (msgspec.DecodeError, ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise InputError(f"{path} is not a file that `tuiconsole credentials` made.") from error
    return credentials
