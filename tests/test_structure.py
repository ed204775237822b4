"""What keeps the source easy to find one's way in. import-linter has the layers."""

import ast
import graphlib
from collections import defaultdict
from pathlib import Path

import grimp

import vibelink_tui

SOURCE = Path(vibelink_tui.__file__).parent


def test_no_import_runs_in_a_circle():
    graph = grimp.build_graph("vibelink_tui", cache_dir=None)  # TYPE_CHECKING blocks included
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path.relative_to(SOURCE)))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
