"""sentence-transformers on given windows: `python embedding_peer.py WINDOWS.json VECTORS.npy`.

It prints its warm seconds. It runs in a Python of its own, so that the project needs no PyTorch.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

texts = json.loads(Path(sys.argv[1]).read_text())
windows = [window for text in texts for window in text]
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
del model[2]  # Windows are summed before they are scaled.
model.encode(windows[:64])
times = []
for _ in range(3):
    start = time.perf_counter()
    pooled = model.encode(windows)
    times.append(time.perf_counter() - start)
sums = np.add.reduceat(pooled, np.cumsum([0, *map(len, texts[:-1])]))
np.save(sys.argv[2], sums / np.linalg.norm(sums, axis=1, keepdims=True))
print(statistics.median(times))
