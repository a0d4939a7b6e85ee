"""Mutate tables and model files for so many seconds. Every outcome must be a result or a DataError.

Usage: python tests/fuzz.py SECONDS [SEED]
"""

import gzip
import io
import json
import random
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyreadstat
import safetensors.numpy
import scipy.io
import scipy.sparse

import eigenlens as el

MODELS = sorted((Path(__file__).parent / "fixtures").rglob("*.pca"))
TEXTS = [
    b"Date,6 Mo,1 Yr,site\n01/02/2024,1.5,2,a\n01/03/2024,1.25,NA,b\n01/14/2024,1.75,2.5,a\n01/15/2024,1,3,b\n",
    b'Title\n\n;a;b\n"x 1";1,5;1.000\nx2;2,5;7\nx3;-3;9\nTotal;1;1016\nSource: none\n',
    b"P,A,A,B,B\nT,x,y,x,y\nDate,,,,\n2024-01-01,1,<2,3 b,4\n2024-01-02,2,1,5,007\n"
    b"2024-01-03,5,3,1,2\n\nMore\nT,x\n1,2\n2,3\n",
    b"id,Year,lat,k,q1,q2\nLabel,a,a,b,b,b\n"
    + b"".join(b"r%d,19%d0,%d.5,%d,low,-99\n" % (n, n, n * n % 7, n % 2) for n in range(9)),
    b",a,b,c\na,1\nb,.5,1\nc,-.2,.3,1\n",
    b"North\nid,a,b\nr1,1,2\nr2,3,1\n\nSouth\nid,a,b\nr3,2,5\nr4,0,1\n",
    b"t,a,b\n2024-03-31T01:00+01:00,1%,2\n2024-03-31T03:00+02:00,3%,1\n2024-03-31T04:00Z,2%,5\n",
    b"  1.0e0  2.0  3\n  4.5  1  6\n  2  2  2\n  7  0  1\n",
]
TOKENS = [
    *(bytes([byte]) for byte in b',;\t "\n\r.-%\0\xff#'),
    b"NA",
    b"1e999",
    b"1e-320",
    b"9" * 30,
    b"2024-02-30",
    b"\xef\xbb\xbf",
    b"inf",
    b"sep=",
    b"Total",
    b"0",
]
VALUES = [None, True, -1, 0, 1, 2, 10**30, 0.5, "", "x", [], [0], [[]], ["a"], {}, {"a": 1}]
OPTIONS = [
    {},
    {"changes": "diff"},
    {"changes": "log"},
    {"transpose": True},
    {"missing": "drop"},
    {"strict": True},
    {"index": "id", "groups": "k"},
    {"scale": False, "whiten": True},
]
READINGS = [
    {},
    {},
    {},
    {"skip_rows": "2,7-"},
    {"header_row": [1, 2]},
    {"sections": True, "multiply": 10},
    {"levels": "low,high", "below_limit": "half", "strip_suffixes": True},
]


def mutated(content, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        insert = rng.choice([b"", rng.choice(TOKENS), rng.choice(TOKENS), rng.randbytes(1), content[at // 2 : at][:80]])
        content = content[:at] + insert + content[at + rng.choice([0, 0, 1, len(insert), rng.randrange(40)]) :]
    return content


def parts_of(document):
    """Every dict inside a model's document."""
    for value in document.values() if isinstance(document, dict) else document:
        if value and isinstance(value, dict):
            yield value
        if isinstance(value, dict | list):
            yield from parts_of(value)


def inside_zip(content, rng):
    """Damage one member and keep the archive sound, which reaches the code behind the checksums."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        victim = rng.choice(
            [name for name in old.namelist() if "json" in name or "sheet1" in name] * 9 + old.namelist()
        )
        for name in old.namelist():
            member = old.read(name)
            if name == victim == "model.json":
                document = json.loads(member)
                part = rng.choice([document, *parts_of(document)])
                part[rng.choice(list(part))] = rng.choice(VALUES)
                member = json.dumps(document)
            elif name == victim:
                member = mutated(member, rng)
            new.writestr(name, member)
    return packed.getvalue()


def binary_seeds(folder):
    frame = pd.DataFrame(np.random.default_rng(0).random((8, 6)), columns=list("abcdef"))
    frame.to_excel(folder / "t.xlsx")
    frame.to_parquet(folder / "t.parquet")
    frame.to_stata(folder / "t.dta")
    frame.to_json(folder / "t.jsonl", orient="records", lines=True)
    pyreadstat.write_sav(frame, folder / "t.sav")
    pyreadstat.write_xport(frame, folder / "t.xpt")
    scipy.io.mmwrite(folder / "t.mtx", scipy.sparse.coo_array(frame))
    (folder / "t.arff").write_text(
        "@relation r\n@attribute a real\n@attribute b real\n@attribute c {x,y}\n@data\n1,2,x\n3,1,y\n4,?,x\n"
    )
    np.save(folder / "t.npy", frame)
    scipy.io.savemat(folder / "t.mat", {"X": frame.to_numpy()})
    safetensors.numpy.save_file({"X": frame.to_numpy()}, folder / "t.safetensors")
    with h5py.File(folder / "t.h5", "w") as file:
        file["X"] = frame.to_numpy()
    (folder / "t.rds").write_bytes(gzip.decompress((MODELS[0].parents[1] / "r/tibble.rds").read_bytes()))
    return frame, {path.suffix: path.read_bytes() for path in folder.iterdir()}


def main(seconds, seed=0):
    rng, failures, runs, end = random.Random(seed), {}, 0, time.monotonic() + seconds
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        frame, seeds = binary_seeds(Path(name))
        while time.monotonic() < end:
            suffix, options, runs = rng.choice([".csv"] * 12 + [".pca", ".pca", *seeds]), rng.choice(OPTIONS), runs + 1
            seeds[".pca"] = rng.choice(MODELS).read_bytes()
            content = rng.choice(TEXTS) if suffix == ".csv" else seeds[suffix]
            content = (inside_zip if content[:2] == b"PK" and rng.random() < 0.8 else mutated)(content, rng)
            path = Path(name) / f"{runs}{suffix}"
            path.write_bytes(content)
            try:
                model = el.load(path) if suffix == ".pca" else el.fit(el.read(path, **rng.choice(READINGS)), **options)
                model.summary(), json.dumps(model.to_dict()), el.outliers(model, frame if suffix == ".pca" else path)
            except el.DataError:
                pass
            except Exception as error:
                where = [step for step in traceback.extract_tb(error.__traceback__) if "eigenlens" in step.filename][
                    -1:
                ]
                failures.setdefault(
                    str(where),
                    f"{error!r:.200}\n  {where}\n  {suffix} {options} {content[:200] if suffix == '.csv' else ''}",
                )
            path.unlink()
    print(*failures.values(), f"{runs:,} inputs, {len(failures)} kinds of failure", sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
