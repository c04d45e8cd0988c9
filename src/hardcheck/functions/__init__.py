"""The functions of the language, outside the kernel: one entry each, in `table.py`."""
