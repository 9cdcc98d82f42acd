"""Spares the rules most of a large bytecode file, for which objects would take seconds to make.

A rule's module may have a *prefilter*: a function `prefilter(scan)` that looks at the file as columns of numbers, and
keeps all that the rule might object to. It may keep too much, and must never keep too little. The rules then check the
*excerpt*, which is what was kept and all that it depends on, as they check any file. If one rule has no prefilter, all
get the whole file.
"""
