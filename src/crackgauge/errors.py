"""The errors that crackgauge raises on purpose. Each message is one line that names the cause."""


class CrackgaugeError(Exception):
    """The base of all errors below."""


class UsageError(CrackgaugeError, ValueError):
    """A wrong call: nothing was done."""


class PhotoError(CrackgaugeError):
    """One photo, or its mask, cannot be used; other photos are not affected."""


class ModelError(UsageError):
    """A model file is missing, damaged or not a crackgauge model."""


class DatasetError(UsageError):
    """A folder of labelled images cannot be read as it stands."""


class ScaleUnavailableError(CrackgaugeError):
    """A source of scale does not apply to this photo, which is then measured in pixels."""
