"""The document from which Pandoc takes the docx's styles. It supplies every other part itself."""

from pathlib import Path
from zipfile import ZipFile, ZipInfo

_A4_PAGE = (
    '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:sectPr>'
    '<w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1200" w:right="1100" w:bottom="1200" w:left="1100"/>'
    "</w:sectPr></w:body></w:document>"
)


def write_reference_docx(path: Path, styles: str) -> None:
    with ZipFile(path, "w") as archive:
        # A bare ZipInfo has a fixed date, which keeps the bytes repeatable.
        archive.writestr(ZipInfo("word/styles.xml"), styles)
        archive.writestr(ZipInfo("word/document.xml"), _A4_PAGE)
