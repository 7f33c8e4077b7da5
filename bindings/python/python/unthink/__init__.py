"""Splits a language model's output into its reasoning and its answer.

No model name is needed, and the tags may be missing, cut short, quoted or in another dialect.

>>> import unthink
>>> result = unthink.split("Half of 30 is 15.</think>Fifteen.")
>>> result.reasoning, result.content
('Half of 30 is 15.', 'Fifteen.')
"""

from ._native import VERSION as __version__
from ._native import Split
from ._splitter import Splitter, Stream, clean, split, split_many
from ._stream import Due
from ._warning import UnthinkWarning

__all__ = ["Due", "Split", "Splitter", "Stream", "UnthinkWarning", "__version__", "clean", "split", "split_many"]

# Pickles name a class by its module, and must outlive this package's layout.
for _public in (Due, Splitter, Stream, UnthinkWarning, clean, split, split_many):
    _public.__module__ = __name__
