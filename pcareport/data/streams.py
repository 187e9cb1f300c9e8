"""A file's bytes, decompressed and as UTF-8."""

import bz2
import codecs
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from pcareport.errors import InputError

_BLOCK = 1 << 20
# Later bytes that are not UTF-8 get a refusal, which spares a huge file one whole reading.
_CHECKED_BLOCKS = 64
# In order of preference, since a table holds too little text to tell close fits apart.
_ENCODINGS = ["utf_32", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1251"]
_ENCODINGS += ["gb18030", "cp932", "cp949", "big5"]
# Numbers would drown the few words, and their euro or degree signs would pass for letters.
_NOT_WORDS = re.compile(rb"(?:[\d\s.,;]|(?<![\x80-\xff])[\x80\xa0\xa3\xb0\xb5]+(?![\x80-\xff]))+")


@contextmanager
def reading(path: Path, *faults: type[BaseException]) -> Iterator[None]:
    """Turn a failure to read the file into a message, without the file's folder."""
    try:
        yield
    except InputError:
        raise
    except (
        OSError,
        EOFError,
        ValueError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        pa.ArrowException,
        *faults,
    ) as error:
        cause = (getattr(error, "strerror", None) or str(error)).replace(str(path), path.name)
        cause = " ".join(cause.split())[:200].rstrip(".")
        raise InputError(f"Cannot read {path.name!r}: {cause}. Check the file, or save it again.") from error


def zipped_member(path: Path) -> zipfile.ZipInfo:
    with zipfile.ZipFile(path) as archive:
        members = [
            m for m in archive.infolist() if not m.is_dir() and not Path(m.filename).name.startswith(".")
        ]
    if len(members) != 1:
        raise InputError(
            f"{path.name!r} holds {len(members)} files, not one table. Unzip it and name the table."
        )
    return members[0]


@contextmanager
def decompressed(path: Path) -> Iterator[Any]:
    with reading(path, RuntimeError, zlib.error), path.open("rb") as file:
        magic = file.peek(10)
        if magic.startswith(b"\x1f\x8b"):
            yield gzip.open(file)  # noqa: SIM115
        elif magic.startswith(b"BZh") and magic[4:10] == b"1AY&SY":
            yield bz2.open(file)  # noqa: SIM115
        elif magic.startswith(b"\xfd7zXZ"):
            yield lzma.open(file)  # noqa: SIM115
        elif magic.startswith(b"\x28\xb5\x2f\xfd"):
            yield pa.CompressedInputStream(file, "zstd")
        elif magic.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(file) as archive:
                yield archive.open(zipped_member(path))
        else:
            yield file


def encoding_of(path: Path) -> str:
    """UTF-8 if the file is; otherwise the best fit for the first block that is not."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with decompressed(path) as stream:
        block = stream.read(_BLOCK)
        # Text in UTF-16 is full of zero bytes, and would often pass as UTF-8.
        if 4 * block.count(0, 0, 4096) <= min(len(block), 4096):
            try:
                for _ in range(_CHECKED_BLOCKS):
                    if not block.isascii() or decoder.getstate()[0]:
                        decoder.decode(block)
                    block = stream.read(_BLOCK)
                return "utf-8"
            except UnicodeDecodeError:
                pass
    from charset_normalizer import from_bytes

    sample = block if 0 in block else _NOT_WORDS.sub(b" ", block)
    matches = list(from_bytes(sample, cp_isolation=_ENCODINGS))
    if not matches:
        raise InputError(
            f"{path.name!r} is not text in a known encoding, nor a table in a known format. "
            "If it is text, name its encoding with --encoding."
        )
    fitting = [match for match in matches if match.chaos <= min(other.chaos for other in matches) + 0.05]
    return next(name for name in _ENCODINGS if any(name in match.could_be_from_charset for match in fitting))


def utf8_blocks(path: Path, encoding: str, size: int) -> Iterator[bytes]:
    try:
        name = codecs.lookup(encoding).name
        "".encode(name)
    except LookupError:
        raise InputError(f"--encoding does not know {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    decoder = codecs.getincrementaldecoder(name)()
    with decompressed(path) as stream:
        while block := stream.read(size):
            try:
                yield block if name == "utf-8" else decoder.decode(block).encode()
            except UnicodeError:
                raise InputError(
                    f"{path.name!r} is not {name} text. Name its encoding with --encoding."
                ) from None
