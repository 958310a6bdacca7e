"""Finds the calculations that a reply writes out, and redoes them."""

import re

SENTENCE_END = re.compile(r"[.!?] ")
