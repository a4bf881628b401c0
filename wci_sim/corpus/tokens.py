"""Counting tokens with a model's own tokenizer."""

from pathlib import Path
from typing import Any

from wci_sim.corpus.storage import reason_for
from wci_sim.distiller.budget import TokenCounter
from wci_sim.errors import UsageError
from wci_sim.importing import import_extra


def tokenizer_definition(name_or_file: str) -> str:
    """The JSON of a tokenizer.json, of a folder's, or of a model's on the Hugging Face Hub."""
    tokenizer = _tokenizers().Tokenizer
    path = Path(name_or_file).expanduser()
    try:
        if path.exists() or path.suffix == ".json":
            loaded = tokenizer.from_file(path / "tokenizer.json" if path.is_dir() else path)
        else:
            loaded = tokenizer.from_pretrained(name_or_file)
        loaded.compile()
    except Exception as error:  # The library and the Hub's client have no common base for theirs.
        raise UsageError(f"cannot load the tokenizer {name_or_file}: {reason_for(error)}") from None
    return str(loaded.to_str())


def token_counter(definition: str) -> TokenCounter:
    library = _tokenizers()
    library.set_max_threads(1)  # The workers already use every core.
    encode = library.Tokenizer.from_str(definition).compile().encode
    # Many tokenizer files pad or cut to their model's length, which would make every page the same size.
    return lambda text: len(encode(text, add_special_tokens=False, padding=None, truncation=None))


def _tokenizers() -> Any:
    return import_extra("tokenizers", "tokenizers", "a real tokenizer")
