"""Content digests, which decide whether a report is still valid."""

from hashlib import sha256


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]
