"""What surrounds a file: settings, compile commands, the toolchain.

A file means nothing without the flags that it is built with, and the build is never run to learn them. A *snapshot* is
a file's bytes with its settings and compile command: all that an analysis starts from. *Overlays* are the unsaved texts
of other files.
"""
