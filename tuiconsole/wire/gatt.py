"""How our boards appear over Bluetooth LE."""

SERVICE = "7c0a0001-3f5e-4b8d-9a61-74756963636f"
# Separate, because a write to a subscribed characteristic would echo back.
TO_BOARD = "7c0a0002-3f5e-4b8d-9a61-74756963636f"
FROM_BOARD = "7c0a0003-3f5e-4b8d-9a61-74756963636f"

COMPANY = 0xFFFF
ADVERT_PREFIX = b"TC"
PACKET_BYTES = 20


def board_in(manufacturer_data: dict[int, bytes]) -> int | None:
    """The id in an advertisement, if it is one of our boards'."""
    data = manufacturer_data.get(COMPANY, b"")
    if len(data) < 18 or not data.startswith(ADVERT_PREFIX):
        return None
    return int.from_bytes(data[2:10], "little")
