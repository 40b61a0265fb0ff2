"""Changing one value in YAML text, while its comments, order and layout stay as they are."""

import re
from collections.abc import Sequence
from typing import Any

import yaml


def with_value(text: str, keys: Sequence[str], value: Any) -> str:
    """`text`, which holds a mapping, with `value` under the nested `keys`; missing ones are added.

    Aliases are not followed, so the caller must read the result back to check it.
    """
    plain = re.sub("[\t\xa0]", " ", text)  # the same length, so that the positions hold
    documents = yaml.compose_all(plain, yaml.SafeLoader)
    node = next(each for each in documents if isinstance(each, yaml.MappingNode))
    column = 0
    while keys and isinstance(node, yaml.MappingNode):
        entry = next((pair for pair in node.value if pair[0].value == keys[0]), None)
        if entry is None:
            break
        keys, node, column = keys[1:], entry[1], entry[0].start_mark.column

    start, end = node.start_mark.index, _end_of(node)
    if not keys:
        gap = " " if text[start - 1] == ":" or _is_block(node) else ""
        return text[:start] + gap + _on_one_line(value) + text[end:]
    if _is_block(node):
        column = node.value[0][0].start_mark.column
    elif start == end:  # a section with nothing under it
        column += 2
    else:  # a mapping in braces, or a section that says null
        for key in reversed(keys):
            value = {key: value}
        rest = ", " + text[start + 1 : end] if isinstance(node.value, list) and node.value else "}"
        return text[:start] + _on_one_line(value)[:-1] + rest + text[end:]
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = "".join(f"{newline}{' ' * (column + 2 * n)}{key}:" for n, key in enumerate(keys))
    end += len(re.split("[\r\n]", text[end:], maxsplit=1)[0])  # past a comment on that line
    return f"{text[:end]}{lines} {_on_one_line(value)}{text[end:]}"


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _end_of(node: Any) -> int:
    """A block's own end lies past the comments that follow it, so take that of its last value."""
    while _is_block(node):
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _on_one_line(value: Any) -> str:
    listed = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=2**30)
    return listed.strip()[1:-1]
