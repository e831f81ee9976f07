"""The errors textcat raises on purpose. Each message is one line: the file, the place, the fix."""


class TextcatError(Exception):
    """Bad input, or a request that cannot be met."""


class OptionError(TextcatError):
    """An option has an impossible value, or does not go with another."""


class CorpusError(TextcatError):
    """A corpus or a document cannot be read, or cannot be learned from."""


class ModelError(TextcatError):
    """A model file is missing, damaged or too new."""


class DamagedWeightsError(ModelError):
    """Damage that a lazily loaded model meets only when it reads those weights."""


class OutputError(TextcatError):
    """A result cannot be written where it was asked for."""
