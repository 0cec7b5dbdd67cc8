import ast
from pathlib import Path

import crackgauge

PACKAGE = Path(crackgauge.__file__).parent
LAYERS = [
    *["__main__", "cli", "__init__", "review", "api", "training", "evaluation", "datasets", "visits"],
    *["survey", "report", "export", "summary", "render", "surfaces", "corrections", "pipeline", "sizes", "scale"],
    *["gauge", "trace", "detect", "photo", "storage", "results", "errors", "cores", "garbage", "version"],
]


def imports():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]:
                    yield path.relative_to(PACKAGE).with_suffix("").parts[0], name.split(".")


def test_imports_point_down():
    ours = {(layer, name[1]) for layer, name in imports() if name[0] == "crackgauge"}
    assert [(layer, target) for layer, target in ours if LAYERS.index(target) < LAYERS.index(layer)] == []


def test_only_training_imports_torch():
    assert {layer for layer, name in imports() if name[0] in ("torch", "lightning", "timm")} == {"training"}
