"""An answer and its payload as they are stored: compressed, the payload against the answer."""

import json
import zlib

_WINDOW = 32_000  # bytes: as far back as deflate can refer


def pack_text(text: str) -> bytes:
    return zlib.compress(text.encode(), wbits=-15)


def unpack_text(packed: bytes) -> str:
    return zlib.decompress(packed, wbits=-15).decode(errors="replace")


def pack_payload(payload: bytes, text: str) -> bytes:
    """A payload mostly repeats the answer, which then costs a few bytes."""
    packer = zlib.compressobj(wbits=-15, zdict=_dictionary(text))
    return packer.compress(payload) + packer.flush()


def unpack_payload(packed: bytes, text: str) -> bytes:
    return zlib.decompressobj(wbits=-15, zdict=_dictionary(text)).decompress(packed)


def _dictionary(text: str) -> bytes:
    """Part of the stored format: it must never change."""
    return json.dumps(text[:_WINDOW], ensure_ascii=False).encode()[:_WINDOW]
