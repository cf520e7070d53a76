"""A sentence model that runs on this machine, through ONNX Runtime."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eraca_dash.errors import EracaError, Option
from eraca_dash.study.components import ModelRecord
from eraca_dash.study.vectors import Vectors

# Both libraries report on their use unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

# Never a quantised file: there a text's vector moves with the other texts of its batch.
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_FILES = [*_WEIGHTS, _TOKENIZER, "sentence_bert_config.json", "tokenizer_config.json"]
_USUAL_WINDOW = 256
_BATCH_TOKENS = 512  # More fall out of the processor's cache.

Tokens = NDArray[np.int64]


class Model:
    """`place` is the name or folder by which another process finds it."""

    def __init__(self, folder: Path, place: str, name: str, revision: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # Some builds for Windows ignore the variable.
        weights = _weights(folder)
        if not weights:
            raise EracaError(
                f"The model {name} lacks {_WEIGHTS[0]} or {_TOKENIZER}. Name an ONNX sentence "
                f"model, such as {DEFAULT_MODEL}, with ",
                Option("model"),
                ".",
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # A batch for each core is quicker than a shared batch.
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            self._opening, self._closing = self._marks()
            self.window = _window(folder) - len(self._opening) - len(self._closing)
            self.dimensions = self._pooled([self._tokens(["a"])[0]]).shape[1]
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise EracaError(
                f"The model {name} is damaged, or is no sentence model: {error}"
            ) from error
        digest = hashlib.sha256(str(self.window).encode())
        for path in (weights, folder / _TOKENIZER):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self.place, self.record = place, ModelRecord(name, revision, digest.hexdigest())

    def embed(self, texts: Sequence[str], threads: int | None = None) -> Vectors:
        """A vector of length 1 for each text, or NaN for an empty one."""
        windows: dict[int, list[tuple[int, Tokens]]] = defaultdict(list)
        for row, tokens in enumerate(self._tokens(texts)):
            if count := -(-len(tokens) // self.window):
                for window in np.array_split(tokens, count) if count > 1 else [tokens]:
                    windows[len(window)].append((row, window))
        # Windows of one length need no padding. The longest go first, so the cores end together.
        batches = [
            alike[start : start + size]
            for length, alike in sorted(windows.items(), reverse=True)
            for size in [max(1, _BATCH_TOKENS // length)]
            for start in range(0, len(alike), size)
        ]
        sums = np.zeros((len(texts), self.dimensions))
        with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
            results = pool.map(self._pooled, ([each for _, each in batch] for batch in batches))
            for batch, pooled in zip(batches, results, strict=True):
                np.add.at(sums, [row for row, _ in batch], pooled)
        with np.errstate(invalid="ignore"):
            return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float32)

    def _tokens(self, texts: Sequence[str]) -> list[Tokens]:
        encoded = self._tokenizer.encode_batch(list(texts), add_special_tokens=False)
        return [np.array(each.ids, np.int64) for each in encoded]

    def _marks(self) -> tuple[list[int], list[int]]:
        """The tokens that the model expects before and after a text."""
        marked, bare = self._tokenizer.encode("a").ids, self._tokens(["a"])[0]
        start = marked.index(bare[0])
        return marked[:start], marked[start + len(bare) :]

    def _pooled(self, windows: Sequence[Tokens]) -> Vectors:
        marks = [
            np.tile(np.array(each, np.int64), (len(windows), 1))
            for each in (self._opening, self._closing)
        ]
        ids = np.hstack([marks[0], np.stack(windows), marks[1]])
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        given = {each.name: known[each.name] for each in self._session.get_inputs()}
        (states,) = self._session.run([self._session.get_outputs()[0].name], given)
        return np.asarray(states.mean(axis=1), np.float32)


def load_model(place: str, revision: str = "", *, fetch: bool = False) -> Model:
    """From a folder, or by its name on the hub. Only `fetch` asks the hub, and only once."""
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise EracaError('Embedding texts needs an extra. Install it with: pip install ".[embed]"')
    if (folder := Path(place).expanduser()).is_dir():
        folder = folder.resolve()
        return _loaded(folder, str(folder), folder.name, "", _stamp(folder))
    folder = _from_hub(place, revision, fetch)
    return _loaded(folder, place, place, folder.name, _stamp(folder))


def check_hub_name(name: str) -> None:
    """A visitor to a page may name a model on the hub, but no folder of the server's."""
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) or Path(name).exists():
        raise EracaError(
            f"Name a model on the Hugging Face Hub, such as {DEFAULT_MODEL}. "
            "For one in a folder, use the command `eraca`."
        )


@lru_cache(1)
def _loaded(folder: Path, place: str, name: str, revision: str, stamp: object) -> Model:
    """Kept, since a search box embeds at every key."""
    return Model(folder, place, name, revision)


def _stamp(folder: Path) -> tuple[int, ...]:
    return tuple((folder / name).stat().st_mtime_ns for name in _FILES if (folder / name).exists())


def _from_hub(name: str, revision: str, fetch: bool) -> Path:
    from huggingface_hub import constants, snapshot_download, try_to_load_from_cache

    constants.HF_HUB_DISABLE_TELEMETRY = True  # In a notebook it may have loaded already.
    try:
        cached = try_to_load_from_cache(name, _TOKENIZER, revision=revision or None)
        if isinstance(cached, str) and _weights(Path(cached).parent):
            return Path(cached).parent
        if fetch:
            return Path(snapshot_download(name, revision=revision or None, allow_patterns=_FILES))
    except Exception as error:  # The hub's client passes on those of its HTTP library.
        raise EracaError(
            f"{name} is no folder, and could not be fetched from the Hugging Face Hub "
            f"({str(error).strip().partition(chr(10))[0]}). Check the name and the connection, or "
            "name a folder that holds the model with ",
            Option("model"),
            ".",
        ) from error
    raise EracaError(
        *(f"The model {name} is not on this machine. Fetch it with ", Option("embed")),
        *(", or name a folder that holds it with ", Option("model"), "."),
    )


def _weights(folder: Path) -> Path | None:
    found = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    return found if (folder / _TOKENIZER).is_file() else None


def _window(folder: Path) -> int:
    """As many tokens as the model was trained on, where it says so."""

    def stated(file: str, key: str) -> int | None:
        path = folder / file
        return json.loads(path.read_bytes()).get(key) if path.is_file() else None

    longest = stated("tokenizer_config.json", "model_max_length") or _USUAL_WINDOW
    return stated("sentence_bert_config.json", "max_seq_length") or min(longest, _USUAL_WINDOW)
