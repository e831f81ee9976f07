"""One module a format, each with `read(data: bytes)`; `documents.FORMATS` lists them."""
