"""Renders each template on each conversation, as transformers does. A failure is null."""

import json
import sys
from pathlib import Path
from typing import Any

from transformers.utils.chat_template_utils import render_jinja_template


def render(template: str, variables: dict[str, Any]) -> str | None:
    rest = dict(variables)
    try:
        texts, _ = render_jinja_template([rest.pop("messages")], chat_template=template, **rest)
    except Exception:
        return None
    return str(texts[0])


job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
print(json.dumps([[render(each, case) for case in job["cases"]] for each in job["templates"]]))
