"""Parcels as the content of Flower's messages, and the ClientApp that answers them."""

import io
import json
import secrets

import numpy as np
from flwr.app import Array, ArrayRecord, ConfigRecord, Error, Message, MetricRecord, RecordDict
from flwr.common.constant import ErrorCode

from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.federation.carriage import Handler, Parcel

OWN_TYPE = "query.tuiconsole"
STOCK_TYPES = ("train", "evaluate")


def pack(kind: str, parcel: Parcel) -> RecordDict:
    """One record holds it all, because Flower spends a request on each record and each array."""
    record = ConfigRecord(
        {
            "kind": kind,
            "fields": json.dumps(parcel.fields),
            "names": list(parcel.arrays),
            "arrays": [Array(np.asarray(array)).data for array in parcel.arrays.values()],
            # Flower stores equal records once, which would tie one message's upload to another's.
            "nonce": secrets.token_bytes(8),
        }
    )
    return RecordDict({"parcel": record})


def unpack(content: RecordDict) -> tuple[str, Parcel]:
    try:
        match dict(content.config_records["parcel"]):
            case {"kind": str(kind), "fields": str(text), "names": [*names], "arrays": [*blobs]}:
                arrays = {
                    str(name): np.lib.format.read_array(io.BytesIO(blob))  # type: ignore[arg-type]
                    for name, blob in zip(names, blobs, strict=True)
                }
                return kind, Parcel(dict(json.loads(text)), arrays)
        raise ValueError("a part is missing")
    except (KeyError, ValueError, TypeError, MemoryError, RecursionError) as error:
        raise TuiconsoleError(f"A message holds no readable parcel: {error}.") from error


def open_reply(reply: Message) -> Parcel:
    if reply.has_content():
        return unpack(reply.content)[1]
    if reply.error.code == ErrorCode.CLIENT_APP_RAISED_EXCEPTION:
        raise TuiconsoleError(reply.error.reason)
    raise LinkError(f"Flower lost the site: {reply.error.reason}")


async def answer(message: Message, handler: Handler) -> Message:
    """Serves our own hub, and the plain messages of Flower's strategies."""
    message_type = message.metadata.message_type
    try:
        if message_type == OWN_TYPE:
            kind, parcel = unpack(message.content)
            content = pack(kind, await handler(kind, parcel))
        elif message_type in STOCK_TYPES:
            content = _to_stock(await handler(f"stock-{message_type}", _from_stock(message)))
        else:
            raise TuiconsoleError(f"A site answers train and evaluate, not {message_type}.")
    except TuiconsoleError as error:
        return Message(Error(ErrorCode.CLIENT_APP_RAISED_EXCEPTION, str(error)), reply_to=message)
    return Message(content, reply_to=message)


def _from_stock(message: Message) -> Parcel:
    configs, weights = message.content.config_records, message.content.array_records
    return Parcel(
        {name: value for record in configs.values() for name, value in record.items()},
        {name: array.numpy() for record in weights.values() for name, array in record.items()},
    )


def _to_stock(parcel: Parcel) -> RecordDict:
    content = RecordDict({"metrics": MetricRecord(parcel.fields)})
    if parcel.arrays:
        content["arrays"] = ArrayRecord({name: Array(a) for name, a in parcel.arrays.items()})
    return content
