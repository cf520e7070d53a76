"""A sentence model of a few words, whose vectors a test can work out for itself."""

import json

import numpy as np
from onnx import TensorProto, helper, numpy_helper

WORDS = ["[UNK]", "[CLS]", "[SEP]", "cat", "dog", "fish", "rain", "sun", "snow", "red", "blue"]
WINDOW = 6  # with the two marks


def table(seed=0):
    return np.random.default_rng(seed).normal(size=(len(WORDS), 8)).astype("f4")


def write_model(folder, seed=0):
    folder.mkdir()
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "tokens", 8])],
        [numpy_helper.from_array(table(seed), "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "vocab": {word: number for number, word in enumerate(WORDS)},
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": WINDOW}))
    return folder


def vector_of(*windows, seed=0):
    """The vector of a text that is cut into these windows."""
    marked = (["[CLS]", *window.split(), "[SEP]"] for window in windows)
    total = sum(table(seed)[[WORDS.index(word) for word in each]].mean(axis=0) for each in marked)
    return total / np.linalg.norm(total)


def sentences(count, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(WORDS[3:], rng.integers(2, 5))) for _ in range(count)]
