"""One offline page on which places and keep-out zones are put on a map."""

from kernel_sarsa_nav.map_editor.page import write_map_page

__all__ = ["write_map_page"]
