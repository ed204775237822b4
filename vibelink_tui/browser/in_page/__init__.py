"""What has to be asked inside a page: JavaScript modules, as source to evaluate there.

An isolated world can load no module, so they are joined into one expression, whose value holds all
that they export. They therefore share one scope, and may import only from each other.
"""

import functools
import re
from pathlib import Path

_IMPORT_OR_EXPORT = re.compile(r"^import [^;]*;|^export ", re.MULTILINE)
_EXPORTED_NAME = re.compile(r"^export const (\w+)", re.MULTILINE)


@functools.cache
def source(*modules: str) -> str:
    """Name each module after those that it imports."""
    folder = Path(__file__).parent
    text = "".join((folder / f"{module}.js").read_text(encoding="utf-8") for module in modules)
    exports = ", ".join(_EXPORTED_NAME.findall(text))
    return f"(() => {{\n{_IMPORT_OR_EXPORT.sub('', text)}\nreturn {{ {exports} }};\n}})()"
