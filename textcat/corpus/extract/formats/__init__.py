"""One module a format, each with `read(data: bytes)`; `catalog.FORMATS` lists them."""
