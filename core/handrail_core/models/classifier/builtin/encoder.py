"""MiniLM: a text in, a unit vector out."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

MOST_TOKENS = 256
DIMENSIONS = 384

Vector = NDArray[np.float32]


class Encoder:
    def __init__(self, folder: Path) -> None:
        # Its official builds report to Microsoft unless this is set before they load.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            folder / "model_quantized.onnx", options, providers=["CPUExecutionProvider"]
        )
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=MOST_TOKENS)
        self._tokenizer = tokenizer.compile()

    def __call__(self, text: str) -> Vector:
        """One text at a time: in a batch, 8-bit scaling lets texts change each other's vectors."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)
