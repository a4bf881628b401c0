"""Counting tokens with a model's own tokenizer."""

from pathlib import Path
from typing import Any

from wci_sim.distiller.budget import TokenCounter
from wci_sim.errors import UsageError
from wci_sim.importing import import_extra
from wci_sim.reasons import reason_for


class Tokenizer:
    """A token counter from a tokenizer.json, its folder, or the name of a model on the Hugging Face Hub."""

    def __init__(self, name_or_file: str) -> None:
        library = import_extra("tokenizers", "tokenizers", "a real tokenizer")
        path = Path(name_or_file).expanduser()
        try:
            if path.exists() or path.suffix == ".json":
                loaded = library.Tokenizer.from_file(str(path / "tokenizer.json" if path.is_dir() else path))
            else:
                loaded = library.Tokenizer.from_pretrained(name_or_file)
            self.definition: str = loaded.to_str()
            self._count = _counter(library, loaded)
        except Exception as error:  # The library and the Hub's client have no common base for theirs.
            raise UsageError(f"cannot load the tokenizer {name_or_file}: {reason_for(error)}") from None

    def __call__(self, text: str) -> int:
        return self._count(text)


def _counter(library: Any, tokenizer: Any) -> TokenCounter:
    """Many tokenizer files pad or cut to their model's length, which would make every text the same size."""
    if hasattr(tokenizer, "compile"):  # since tokenizers 1.0
        library.set_max_threads(1)  # Workers already use every core.
        tokenizer.padding = tokenizer.truncation = None
        tokenizer = tokenizer.compile()
    else:
        tokenizer.no_padding()
        tokenizer.no_truncation()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
