"""A strict serializer that packs large snapshots."""

import zlib
from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from agency.errors import StoreError

PACKED = "+zlib"
PACK_FROM = 8_000


class Serializer(JsonPlusSerializer):
    def __init__(self) -> None:
        super().__init__(allowed_msgpack_modules=None)

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        return (kind + PACKED, zlib.compress(data, 3)) if len(data) >= PACK_FROM else (kind, data)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, payload = data
        try:
            plain = zlib.decompress(payload) if kind.endswith(PACKED) else payload
            return super().loads_typed((kind.removesuffix(PACKED), plain))
        except (ValueError, zlib.error) as error:
            raise StoreError(
                f"A snapshot in the store is damaged ({error}). Restore the store from a backup."
            ) from error
