"""Writes collections with Chroma's own Python client. Reads a list of {name, pages, size, overlap, tree} on stdin."""

import base64
import gzip
import json
import sys

import chromadb
from chromadb.config import Settings

client = chromadb.HttpClient(host="127.0.0.1", port=int(sys.argv[1]), settings=Settings(anonymized_telemetry=False))

for job in json.load(sys.stdin):
    collection = client.create_collection(job["name"], embedding_function=None)
    size, step = job["size"], job["size"] - job.get("overlap", 0)
    records = []
    for slug, text in job["pages"].items():
        for index, start in enumerate(range(0, len(text), step)):
            mintlify = {"page_slug": slug, "chunk_index": str(index)}
            metadata = mintlify if "tree" in job else {"source": slug, "start_index": start}
            records.append((f"{slug}#{index}", text[start : start + size], metadata))
    # Nothing may depend on the order in which chunks were written.
    records.reverse()
    if "tree" in job:
        records.append(("__path_tree__", base64.b64encode(gzip.compress(json.dumps(job["tree"]).encode())).decode(), None))
    for start in range(0, len(records), 1000):
        ids, documents, metadatas = map(list, zip(*records[start : start + 1000]))
        collection.add(ids=ids, documents=documents, metadatas=metadatas, embeddings=[[start + i] for i in range(len(ids))])
