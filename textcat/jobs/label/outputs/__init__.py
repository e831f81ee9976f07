"""One module for each kind of output; `formats.OUTPUTS` lists them."""
