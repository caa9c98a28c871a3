"""Checking a call against its schema, beside JSON.parse and Ajv."""

from collections.abc import Iterator

from .bench import Bench, node_peer, program, race_lines
from .content import CODE, Author, Object, dumps
from .report import Figure, duration, size

BUDGET_MS = 200
LARGE_BYTES = 1_000_000
STRING: Object = {"type": "string"}


def closed(**properties: Object) -> Object:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array(items: Object) -> Object:
    return {"type": "array", "items": items, "minItems": 1}


SEARCH = closed(
    query=STRING | {"description": "What to look for.", "minLength": 1},
    path=STRING,
    mode={"enum": ["content", "files", "count"]},
    limit={"type": "integer", "minimum": 1, "maximum": 1000},
    ignore_case={"type": "boolean"},
)
WRITE = closed(path=STRING | {"minLength": 1}, content=STRING)
EDIT = closed(edits=array(closed(path=STRING, old=STRING, new=STRING, all={"type": "boolean"})))
ROW = closed(
    id=STRING | {"pattern": "^[A-Za-z0-9]+$"},
    state={"enum": ["open", "closed", "merged"]},
    count={"type": "integer", "minimum": 0},
    score={"anyOf": [{"type": "number"}, {"type": "null"}]},
    tags=array(STRING | {"maxLength": 40}),
)
INSERT = closed(rows=array({"$ref": "#/$defs/row"})) | {"$defs": {"row": ROW}}


def search(author: Author) -> Object:
    return {
        "query": author.text(30, CODE),
        "path": f"src/{author.token(8)}",
        "mode": "content",
        "limit": author.random.randint(1, 1000),
        "ignore_case": True,
    }


def edit(author: Author) -> Object:
    old, new = (author.text(author.random.randint(50, 800), CODE) for _ in range(2))
    return {"path": f"src/{author.token(8)}.c", "old": old, "new": new, "all": False}


def row(author: Author) -> Object:
    dice = author.random
    return {
        "id": author.token(12),
        "state": dice.choice(["open", "closed", "merged"]),
        "count": dice.randrange(100_000),
        "score": dice.choice([None, round(dice.random(), 3)]),
        "tags": [author.token(dice.randint(3, 12)) for _ in range(dice.randint(1, 4))],
    }


def schema(bench: Bench) -> Iterator[Figure]:
    author = Author(bench.seed)
    calls: list[tuple[str, Object, Object]] = [
        ("a search", SEARCH, search(author)),
        ("a file to write", WRITE, author.arguments(LARGE_BYTES * 9 // 10)),
        ("edits", EDIT, {"edits": [edit(author) for _ in range(LARGE_BYTES // 1000)]}),
        ("small records", INSERT, {"rows": [row(author) for _ in range(LARGE_BYTES // 96)]}),
    ]
    for name, rules, call in calls:
        files = bench.save(dumps(rules)), bench.save(dumps(call))
        ours, theirs = race_lines(
            program("schema", BUDGET_MS, *files), node_peer("ajv.mjs", BUDGET_MS, *files)
        )
        checking, compiling = (line["seconds"] for line in ours)
        peer_checking, peer_compiling = (line["seconds"] for line in theirs)
        yield Figure(
            f"{name}, {size(files[1].stat().st_size)}",
            f"{duration(checking)} (compiling {duration(compiling)})",
            f"Ajv {duration(peer_checking)} (compiling {duration(peer_compiling)})",
            checking / peer_checking,
            most=0.5,
        )
